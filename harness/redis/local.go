package redis

import "context"

// Orders is what the global stage wants of a local one.
type Orders struct {
	// Generation is 0 while there is no global stage. Setup is given only if the generation is new.
	Generation int64
	Setup      []byte
	// Next holds where the next part starts, for each of the partitions that has room.
	Next map[int]int64
}

var ordersScript = newScript(2, `
local generation = redis.call('HGET', KEYS[1], 'generation')
if not generation or redis.call('HSTRLEN', KEYS[1], 'setup') == 0 then return {'0', ''} end
local reply = {generation, generation ~= ARGV[1] and redis.call('HGET', KEYS[1], 'setup') or ''}
for i = 2, #KEYS do
	reply[i + 1] = redis.call('LLEN', KEYS[i]) < tonumber(ARGV[2]) and redis.call('HGET', KEYS[1], 'next:' .. ARGV[i + 1]) or ''
end
return reply`)

// Orders returns those for some partitions, to a stage that has the setup of a generation.
func (e *Exchange) Orders(ctx context.Context, generation int64, partitions []int) (Orders, error) {
	var keys []string
	args := []any{generation, queueLength}
	for _, p := range partitions {
		keys, args = append(keys, e.queue(p)), append(args, p)
	}
	reply, err := e.run(ctx, ordersScript, keys, args...)
	if err != nil {
		return Orders{}, err
	}
	orders := Orders{number(reply[0]), []byte(reply[1]), make(map[int]int64)}
	for i, next := range reply[2:] {
		if next != "" && i < len(partitions) {
			orders.Next[partitions[i]] = number(next)
		}
	}
	return orders, nil
}

var putScript = newScript(0, `
local field = 'next:' .. ARGV[2]
if redis.call('HGET', KEYS[1], 'generation') ~= ARGV[1] or redis.call('HGET', KEYS[1], field) ~= ARGV[3]
	or redis.call('LLEN', KEYS[2]) >= tonumber(ARGV[6]) then return {} end
redis.call('RPUSH', KEYS[2], ARGV[5])
redis.call('HSET', KEYS[1], field, ARGV[4])
return {'accepted'}`)

// Put queues the part of a partition from one offset up to another, if that is what
// the generation wants next.
func (e *Exchange) Put(ctx context.Context, generation int64, partition int, from, to int64, part []byte) (accepted bool, err error) {
	reply, err := e.run(ctx, putScript, []string{e.queue(partition)}, generation, partition, from, to, part, queueLength)
	return len(reply) > 0, err
}
