package dupgen

import "strings"

// language is the words of one language. Spaces part the words of a phrase.
type language struct {
	space                 string // what is written between words
	cities, places, units []string
	// wordings come in pairs of opposites; # and #.# stand for readings.
	wordings []string
	short    map[string]string
	slips    []rune // what a mistyped character may become
}

func list(items string) []string { return strings.Split(items, "|") }

var languages = []*language{
	{
		space:  " ",
		cities: list("Leeds|Bristol|Glasgow|Cardiff|Dublin|Boston|Denver|Seattle|Toronto|Sydney|Auckland|Nairobi"),
		places: list("Technical University|Research Institute|National Laboratory|General Hospital|Power Station|" +
			"Water Company|International Airport|Harbour Authority|Steel Corporation|Railway Department"),
		units: list("cooling pump|main valve|backup generator|air compressor|heat exchanger|conveyor motor|" +
			"steam turbine|storage battery|exhaust fan|signal controller|feed boiler|lifting crane"),
		wordings: list("started after # seconds at load #.#|stopped after # seconds at load #.#|" +
			"temperature rose to #.# degrees in step #|temperature fell to #.# degrees in step #|" +
			"pressure #.# is above the maximum of #|pressure #.# is below the minimum of #|" +
			"calibration # finished with offset #.#|calibration # not finished with offset #.#|" +
			"connection opened on channel # with delay #.#|connection closed on channel # with delay #.#|" +
			"received # messages in #.# milliseconds|sent # messages in #.# milliseconds|" +
			"configuration # accepted by version #.#|configuration # rejected by version #.#|" +
			"inspection # passed with average wear #.#|inspection # failed with average wear #.#"),
		short: map[string]string{
			"Technical": "Tech", "University": "Univ", "Institute": "Inst", "National": "Natl", "Laboratory": "Lab",
			"General": "Gen", "Hospital": "Hosp", "Station": "Stn", "Company": "Co", "International": "Intl",
			"Authority": "Auth", "Corporation": "Corp", "Department": "Dept", "generator": "gen", "compressor": "comp",
			"exchanger": "exch", "battery": "batt", "controller": "ctrl", "seconds": "sec", "temperature": "temp",
			"degrees": "deg", "maximum": "max", "minimum": "min", "calibration": "cal", "connection": "conn",
			"channel": "ch", "messages": "msgs", "milliseconds": "ms", "configuration": "config", "version": "ver",
			"average": "avg",
		},
		slips: []rune("abcdefghijklmnopqrstuvwxyz"),
	},
	{
		cities: list("泉州市|厦门市|福州市|杭州市|南京市|武汉市|成都市|西安市|青岛市|长沙市|昆明市|沈阳市"),
		places: list("华侨大学|理工大学|科学研究院|重点实验室|人民医院|火力发电厂|自来水公司|国际机场|钢铁集团|铁路管理局"),
		units: list("冷却 水泵|主 阀门|备用 发电机|空气 压缩机|板式 换热器|输送 电动机|" +
			"蒸汽 轮机|储能 电池|排气 风扇|信号 控制器|给水 锅炉|桥式 起重机"),
		wordings: list("运行 # 秒 后 启动 负载 #.#|运行 # 秒 后 停止 负载 #.#|" +
			"温度 升至 #.# 摄氏度 仿真步 #|温度 降至 #.# 摄氏度 仿真步 #|" +
			"压力 #.# 高于 最大值 #|压力 #.# 低于 最小值 #|" +
			"第 # 次 校准 完成 偏移量 #.#|第 # 次 校准 未 完成 偏移量 #.#|" +
			"通道 # 连接 已 打开 延迟时间 #.#|通道 # 连接 已 关闭 延迟时间 #.#|" +
			"接收 # 条 消息 用时 #.# 毫秒|发送 # 条 消息 用时 #.# 毫秒|" +
			"配置文件 # 被 接受 版本号 #.#|配置文件 # 被 拒绝 版本号 #.#|" +
			"安全检查 # 合格 平均 磨损 #.#|安全检查 # 不 合格 平均 磨损 #.#"),
		short: map[string]string{
			"华侨大学": "华大", "理工大学": "理工", "科学研究院": "科研院", "重点实验室": "重实", "人民医院": "人医",
			"火力发电厂": "火电厂", "自来水公司": "水司", "国际机场": "机场", "钢铁集团": "钢集", "铁路管理局": "铁路局",
			"发电机": "电机", "空气": "空", "压缩机": "压机", "电动机": "电机", "蒸汽": "汽", "摄氏度": "度",
			"最大值": "最大", "最小值": "最小", "偏移量": "偏移", "延迟时间": "延时", "配置文件": "配置",
			"版本号": "版本", "安全检查": "安检",
		},
		slips: []rune("的是在有和时要就出会可也对生能而子那得于着下自之年过发后作里用道行所然家种事成方多经么去法学如都同现当"),
	},
}
