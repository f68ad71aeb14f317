// Package redis carries a stream's parts from its local stages to the global one, in
// a bounded queue for each partition, with go-redis.
//
// A part is accepted only if it starts where the last one ended, so a repeated write
// or a stage that has lost its partition does no harm. The queues hold nothing that
// cannot be read from the log again: in any doubt the global stage resets them.
//
// Each start of a global stage is a generation, and a later one ends the earlier.
// All keys start with quarry:{NAME}. Each call is one script, tried until the time-out.
package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/quarry/quarry/harness/connect"
)

// queueLength is the most parts that wait for each partition.
const queueLength = 4

// Exchange is one stream's keys on a server. Any goroutine may use it.
type Exchange struct {
	name, key string
	settings  connect.Settings
	client    *redis.Client
}

// The library would print each failed dial.
var silence = sync.OnceFunc(logging.Disable)

// Open returns the exchange of a stream. The address is HOST:PORT, redis://HOST:PORT/DB
// or, with TLS, rediss://HOST:PORT/DB. It connects on first use.
func Open(address, stream string, opts connect.Options) (*Exchange, error) {
	if err := connect.CheckAddress("redis", address); err != nil {
		return nil, err
	}
	if !strings.Contains(address, "://") {
		address = "redis://" + address
	}
	o, err := redis.ParseURL(address)
	if err != nil {
		return nil, errors.New("the redis address has the form HOST:PORT or redis://HOST:PORT/DB")
	}
	opts.TLS = opts.TLS || o.TLSConfig != nil
	s, err := opts.Load("redis")
	if err != nil {
		return nil, err
	} else if s.User != "" && s.Password.Reveal() == "" { // the library would not log in at all
		return nil, errors.New("--redis-user needs a password, in QUARRY_REDIS_PASSWORD or --redis-password-file")
	}
	o.TLSConfig, o.Username, o.Password = s.TLS, s.User, s.Password.Reveal()
	o.Protocol, o.DisableIdentity, o.MaxRetries, o.DialerRetries = 2, true, -1, 1
	o.ContextTimeoutEnabled, o.ReadTimeout = true, s.Timeout/2 // a dead connection leaves time for a new one
	silence()
	return &Exchange{"Redis at " + o.Addr, "quarry:{" + stream + "}", s, redis.NewClient(o)}, nil
}

// Close ends the connections.
func (e *Exchange) Close() { e.client.Close() }

func (e *Exchange) String() string { return e.name + ", key " + e.key }

// script is Lua that returns a list of at least some number of strings.
type script struct {
	*redis.Script
	least int
}

func newScript(least int, lua string) script { return script{redis.NewScript(lua), least} }

func (e *Exchange) run(ctx context.Context, script script, keys []string, args ...any) (reply []string, err error) {
	err = e.settings.Persist(ctx, e.name, func(ctx context.Context) error {
		reply, err = script.Run(ctx, e.client, append([]string{e.key}, keys...), args...).StringSlice()
		_, moved := redis.IsMovedError(err)
		switch {
		case redis.HasErrorPrefix(err, "SUPERSEDED"):
			return connect.Final(errors.New("another global stage has taken over this stream; give each stream its own --group"))
		case moved:
			return connect.Final(errors.New("it is part of a Redis Cluster, and a single server is needed"))
		case redis.IsAuthError(err) || redis.IsPermissionError(err) || redis.HasErrorPrefix(err, "WRONGTYPE"):
			return connect.Final(err)
		case err == nil && len(reply) < script.least:
			return connect.Final(errors.New("its answer is not that of Redis"))
		}
		return err
	})
	return reply, err
}

func (e *Exchange) queue(partition int) string { return fmt.Sprint(e.key, ":queue:", partition) }

func (e *Exchange) queues(n int) []string {
	keys := make([]string, n)
	for p := range keys {
		keys[p] = e.queue(p)
	}
	return keys
}

// number reads a whole number from a script, or -1 for none. The scripts compare
// offsets as text, since Lua's numbers have only 53 bits.
func number(text string) int64 {
	n, _ := strconv.ParseInt(cmp.Or(text, "-1"), 10, 64)
	return n
}

// Global is the global stage's end of an exchange.
type Global struct {
	*Exchange
	generation int64
}

var generationScript = newScript(1, `return {redis.call('HGET', KEYS[1], 'generation') or ''}`)

// Global returns a new generation, which ends the earlier with its first Reset. It
// rises with the clock too, in case the server has forgotten the last one.
func (e *Exchange) Global(ctx context.Context) (*Global, error) {
	reply, err := e.run(ctx, generationScript, nil)
	if err != nil {
		return nil, err
	}
	return &Global{e, max(number(reply[0])+1, time.Now().UnixMicro())}, nil
}

// fenced starts a script that only the latest generation, ARGV[1], may run.
const fenced = `
local generation = redis.call('HGET', KEYS[1], 'generation') or '0'
if tonumber(generation) > tonumber(ARGV[1]) then return redis.error_reply('SUPERSEDED by a later generation') end
`

var resetScript = newScript(0, fenced+`
for i = 1, #KEYS do redis.call('DEL', KEYS[i]) end
redis.call('HSET', KEYS[1], 'generation', ARGV[1], 'setup', ARGV[2])
for i = 3, #ARGV do redis.call('HSET', KEYS[1], 'next:' .. (i - 3), ARGV[i]) end
return {}`)

// Reset empties the queues, and has the local stages go on from an offset in each
// partition, under a setup.
func (g *Global) Reset(ctx context.Context, setup []byte, next []int64) error {
	args := []any{g.generation, setup}
	for _, offset := range next {
		args = append(args, offset)
	}
	_, err := g.run(ctx, resetScript, g.queues(len(next)), args...)
	return err
}

// Release empties the queues of some number of partitions, and has the local stages wait.
func (g *Global) Release(ctx context.Context, partitions int) error {
	_, err := g.run(ctx, resetScript, g.queues(partitions), g.generation, "")
	return err
}

var takeScript = newScript(1, fenced+`
if generation ~= ARGV[1] then return {'lost'} end
local parts = {'intact'}
for i = 2, #KEYS do
	local part = ARGV[i] ~= '-1' and redis.call('LPOP', KEYS[i])
	if part then
		parts[#parts + 1] = part
	elseif ARGV[i] ~= '-1' and redis.call('HGET', KEYS[1], 'next:' .. (i - 2)) ~= ARGV[i] then
		return {'lost'}
	end
end
return parts`)

// Take removes the first part, if there is one, of each partition whose offset in
// from is not -1. Unless intact, some were lost and the exchange needs a Reset. It
// also needs one if a part does not start at its offset.
func (g *Global) Take(ctx context.Context, from []int64) (parts []string, intact bool, err error) {
	args := []any{g.generation}
	for _, offset := range from {
		args = append(args, offset)
	}
	reply, err := g.run(ctx, takeScript, g.queues(len(from)), args...)
	if err != nil {
		return nil, false, err
	}
	return reply[1:], reply[0] == "intact", nil
}

var (
	saveScript = newScript(0, fenced+`redis.call('SET', KEYS[2], ARGV[2]) return {}`)
	loadScript = newScript(1, `return {redis.call('GET', KEYS[2]) or ''}`)
)

// StateKey names the key that holds the saved state.
func (e *Exchange) StateKey() string { return e.key + ":state" }

// Save stores the global stage's state.
func (g *Global) Save(ctx context.Context, state []byte) error {
	_, err := g.run(ctx, saveScript, []string{g.StateKey()}, g.generation, state)
	return err
}

// Load returns the saved state, which is empty if there is none.
func (g *Global) Load(ctx context.Context) ([]byte, error) {
	reply, err := g.run(ctx, loadScript, []string{g.StateKey()})
	if err != nil {
		return nil, err
	}
	return []byte(reply[0]), nil
}
