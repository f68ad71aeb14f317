package hbase

import (
	"bytes"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/quarry/quarry/algos/kv"
)

// The fields of the gateway's CellSet message, of its rows, and of their cells.
const (
	setRow                           protowire.Number = 1
	rowKey, rowCell                  protowire.Number = 1, 2
	cellColumn, cellStamp, cellValue protowire.Number = 2, 3, 4
)

// encodeCells returns a CellSet with one row for each key, so HBase locks it once.
func encodeCells(cells []kv.Cell) (set []byte, err error) {
	var (
		rows    [][]byte
		rowOf   = make(map[string]int)
		encoded []byte
	)
	for _, cell := range cells {
		// HBase takes the greatest timestamp for "now", which two cells could share.
		if cell.Version < 0 || cell.Version == math.MaxInt64 {
			return nil, fmt.Errorf("the version %d is no timestamp", cell.Version)
		}
		at, known := rowOf[cell.Key]
		if !known {
			if err := checkKey(cell.Key); err != nil {
				return nil, err
			}
			at, rowOf[cell.Key], rows = len(rows), len(rows), append(rows, appendField(nil, rowKey, []byte(cell.Key)))
		}
		encoded = appendField(encoded[:0], cellColumn, []byte(column))
		encoded = protowire.AppendVarint(protowire.AppendTag(encoded, cellStamp, protowire.VarintType), uint64(cell.Version))
		encoded = appendField(encoded, cellValue, cell.Value)
		rows[at] = appendField(rows[at], rowCell, encoded)
	}
	for _, row := range rows {
		set = appendField(set, setRow, row)
	}
	return set, nil
}

func appendField(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

// decodeCells adds the rows of a CellSet to byKey.
func decodeCells(set []byte, byKey map[string][]kv.Cell) error {
	return eachField(set, func(number protowire.Number, row []byte, _ uint64) error {
		if number != setRow {
			return nil
		}
		key, cells, err := decodeRow(row)
		byKey[key] = cells
		return err
	})
}

func decodeRow(row []byte) (key string, cells []kv.Cell, err error) {
	err = eachField(row, func(number protowire.Number, value []byte, _ uint64) (err error) {
		switch number {
		case rowKey:
			key = string(value)
		case rowCell:
			var cell kv.Cell
			cell, err = decodeCell(value)
			cells = append(cells, cell)
		}
		return err
	})
	for i := range cells {
		cells[i].Key = key
	}
	return key, cells, err
}

func decodeCell(encoded []byte) (cell kv.Cell, err error) {
	err = eachField(encoded, func(number protowire.Number, value []byte, integer uint64) error {
		switch number {
		case cellStamp:
			cell.Version = int64(integer)
		case cellValue:
			cell.Value = bytes.Clone(value) // a copy is aligned, so numbers can be read in place
		}
		return nil
	})
	return cell, err
}

// eachField visits a message's fields, with the value of each that is bytes or an integer.
func eachField(message []byte, visit func(number protowire.Number, value []byte, integer uint64) error) error {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeTag(message)
		if length < 0 {
			return errNoGateway
		}
		var (
			value   []byte
			integer uint64
		)
		switch message = message[length:]; kind {
		case protowire.BytesType:
			value, length = protowire.ConsumeBytes(message)
		case protowire.VarintType:
			integer, length = protowire.ConsumeVarint(message)
		default:
			length = protowire.ConsumeFieldValue(number, kind, message)
		}
		if length < 0 {
			return errNoGateway
		}
		if err := visit(number, value, integer); err != nil {
			return err
		}
		message = message[length:]
	}
	return nil
}
