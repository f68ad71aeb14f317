package dedup

import "strings"

// The words by which a file's content is classified. An unlisted word can only
// make the reading more conservative, so that fewer lines are dropped.
var (
	levelWords = newWordSet(`trace debug dbg verbose fine finer finest info inf information notice warn warning wrn
		err erro error severe crit critical alert fatal emerg panic debu 调试 信息 警告 错误`)
	eventWords = newWordSet(`ok done fail fails failed failure error errors success successful timeout denied passed
		start starts stop begin end ended exit exited open opened close closed up down full ready complete found missing
		invalid unable cannot can't not retry sent send got took read wrote write lost hit miss login logout logged
		added saved loaded served killed built run ran copied moved fetch flush sync connect install configure remove skip
		成功 失败 失敗 错误 异常 超时 完成 完了 启动 起動 停止 开始 開始 结束 終了 断开 登录 重试 用时 耗时 收到 发送`)
	subjectWords = newWordSet(`job task worker thread process request response connection server client session user host
		service daemon port socket disk cache queue file directory backup database query test build module package
		config node pod container batch event message packet attempt upstream replica shard index heartbeat handler
		任务 请求 连接 接続 服务 用户 线程 进程 文件 缓存 查询 接口 节点 処理`)
	functionWords = newWordSet(`to from for with in on at by after of via is was`)

	levelKeys   = newWordSet(`level lvl severity loglevel levelname priority severitytext severity_text @l l s`)
	messageKeys = newWordSet(`msg message @message @m @mt m log event textpayload short_message body line`)
	timeKeys    = newWordSet(`ts time timestamp @timestamp @t t __realtime_timestamp timeunixnano`)
	entityKeys  = newWordSet(`author sender from email customer amount price total title subject rating`)

	// columnWords occur in the names of columns.
	columnWords = newWordSet(`id name first last surname title address street city town country email phone date type
		category description company nom ville nombre ciudad nome vorname stadt ort имя город 姓名 名称 地址 城市 名前 住所`)
)

func newWordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}
