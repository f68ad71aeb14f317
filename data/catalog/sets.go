package catalog

import (
	"path"
	"strings"
)

// sets is the catalogue. A new set is one more entry.
var sets = []Set{
	{
		Name: "nasa", Title: "NASA-HTTP access log, the start of July 1995", Rows: 200_000,
		Credit:  "J. Dumoulin, M. Arlitt and C. Williamson; the Internet Traffic Archive",
		License: "freely redistributable; for the analysis of general traffic patterns only",
		files: []file{{
			url: "https://ita.ee.lbl.gov/traces/NASA_access_log_Jul95.gz",
			editions: []edition{
				{name: "NASA_access_log_Jul95.first200000", sha256: nasaHeadSHA256, size: nasaHeadSize, head: true},
				{name: "NASA_access_log_Jul95", sha256: nasaHeadSHA256, size: nasaHeadSize, head: true},
			},
		}},
		format: accessLogFormat{},
	},
	{
		Name: "apache", Title: "Apache access log in the combined format", Rows: 10_000,
		Credit: "Elastic, https://github.com/elastic/examples", License: "Apache-2.0",
		files: []file{whole(github+"elastic/examples/master/Common%20Data%20Formats/apache_logs/apache_logs",
			"f15c31e905f86c7b4b6ab44aee74d0a2086dce89f010187d983edea7ef0364ef", 2_370_789)},
		format: accessLogFormat{combined: true},
	},
	{
		Name: "yeast", Title: "Yeast: where a protein is in the cell", Rows: 1_484,
		Credit: "K. Nakai, doi:10.24432/C5KG68", License: uciLicense,
		files: []file{
			whole(uci+"yeast/yeast.data", "7cf61776fc04f527f93bf57a327b863893a1225d82df02d457e8950173218258", 94_976),
		},
		format: tableFormat{skip: 1, features: 8, spread: 0.08, classSizes: []int{463, 5, 35, 44, 51, 163, 244, 429, 20, 30}},
	},
	{
		Name: "cmc", Title: "Contraceptive Method Choice", Rows: 1_473,
		Credit: "T.-S. Lim, doi:10.24432/C59W2D", License: uciLicense,
		files: []file{
			whole(uci+"cmc/cmc.data", "ad2a49da55df24b061a994ecc4d90c856aba35acd05138851aa251c4f06303c9", 30_962),
		},
		format: tableFormat{features: 9, classSizes: []int{629, 333, 511}},
	},
	{
		Name: "statlog", Title: "Statlog (Landsat Satellite)", Rows: 6_435,
		Credit: "A. Srinivasan, doi:10.24432/C55887", License: uciLicense,
		files: []file{
			whole(uci+"statlog/satimage/sat.trn", "e896dc88a960fa2404160fc4c3cb3dc53fcf4afd80ba920bf2d261bd42d12613", 525_830),
			whole(uci+"statlog/satimage/sat.tst", "4b9167b8a92baafafed7c8809aef86d0683a5e685c19d98d119fa6974f0f2479", 236_745),
		},
		format: tableFormat{features: 36, classSizes: []int{1533, 703, 1358, 626, 707, 1508}},
	},
	{
		Name: "skin", Title: "Skin Segmentation", Rows: 245_057,
		Credit: "R. Bhatt and A. Dhall, doi:10.24432/C5T30C", License: uciLicense,
		files: []file{
			whole(uci+"00229/Skin_NonSkin.txt", "e30c0a845385dcc95a45c45ed263465674a49638e98ef740afd520769c7714a4", 3_400_818),
		},
		format: tableFormat{features: 3, classSizes: []int{50_859, 194_198}},
	},
	{
		Name: "forest", Title: "Forest Covertype", Rows: 581_012,
		Credit: "Copyright Jock A. Blackard and Colorado State University, doi:10.24432/C50K5N", License: uciLicense,
		files: []file{
			whole(uci+"covtype/covtype.data.gz", "0a9371cef7c964b5475d6053cc3e0894a5aa6f65ad1ed3ecb01c45aa96217945", 75_169_317),
		},
		format: tableFormat{features: 54, classSizes: []int{211_840, 283_301, 35_754, 2_747, 9_493, 17_367, 20_510}},
	},
	{
		Name: "poker", Title: "Poker Hand", Rows: 1_025_010,
		Credit: "R. Cattral and F. Oppacher, doi:10.24432/C5KW38", License: uciLicense,
		files: []file{
			whole(uci+"poker/poker-hand-training-true.data", "37becdf87d5f8cbf2b91d6471e965a25b86cb4a6d878c0f94a4025969fca464f", 613_694),
			{url: uci + "poker/poker-hand-testing.data", editions: []edition{
				{name: "poker-hand-testing.data", sha256: "3cd75958e19dd321ed5ca3f7f154c0f6aad544aab9f37731ac545b5f66b232c7", size: 26_000_000},
				{name: "poker-hand-testing.first99999.data", sha256: "b94bb8f9bc898c7baa5622b1a55e81f1909ed669d3803c25a8041ef124b19f94", size: 2_453_785},
			}},
		},
		format: pokerFormat{},
	},
	loghub("Android",
		"47641549915e662ff590291df266a45f635eedca7c5f1b41a4fa853fe5d2f409", 279_076,
		"d2d04c5140ddd1f5bd4b0e55bd8b2bcb567a88955fb36d0da5440b7a0b84215c", 445_430),
	loghub("Apache",
		"c7efa3eb686e3a96bd2f8f4457b2a7887e9cf2f3649327f1b4e87af841363ce8", 171_239,
		"cf14ee33db62dd6c9ef2a8c53746a9805ab94fdafb12728067d18d1e706142a5", 256_804),
	loghub("BGL",
		"2a819ea540909db682005c9cf948387a40729b5c2e9f19d430e29ce704825496", 317_150,
		"af25e46fa90396048e88cde40a0ffbe52232f72a6a3cf7f5c00ab6b2a1d49a85", 422_628),
	loghub("HDFS",
		"7c967000980c086ed55fa6544ba4f05fe66d44622795e890c68caf8bbb635035", 287_848,
		"3e81e0a895615122aef4d598e91bf8ce053ce7c47e4b4f9cabc45ab9c7dfa9a6", 391_661),
	loghub("Linux",
		"b3e20bc1afe732ab1bf3ed1de4bf9c809e4194e02f7dea911d918e5342e8e173", 216_485,
		"6af96d60b2ecd872797cedc32b6d3795a3083d5ab0ca36198206fd4aae14cfca", 323_148),
	loghub("OpenStack",
		"025a1bc64ff5b2ef4a4bda6c4ad5c5c5f18478b71cd1ad2b0676e01625629f2f", 595_119,
		"ef3c778835b091049b38619a965f87c26a82067d6d0e768b2fe57bd596069edf", 712_478),
	loghub("Proxifier",
		"94b6a9d98d76e7ad7841ed10caa463cd4e638a229b92a220a2bf1707552adbb9", 236_962,
		"ddfcaa5aee9d5ea48734aff0ca093b23b655f70e9b38532c983224b08759bb26", 333_070),
	loghub("Spark",
		"2e8b9a37fc5c238253e0b8e18a8bd5e489671def91767ae1192d28c8e1f95901", 196_268,
		"d749c9dcac5768a91393a5ab5a961d67b2e97d7683052ed9ff3d1f11d0c76172", 300_649),
	loghub("Windows",
		"372fb809464a6d6016e599e9272d7cf1e8b644f25c90c7f76f19c936362456d0", 285_433,
		"16831e2f899a624565521b128d2793893f9ea9c3f1d194868efd28c6583fb245", 399_747),
	loghub("Zookeeper",
		"e40e0af5ef9eb6e4097200f260b9d1f626b3676f861a432e87977242e75543d8", 279_891,
		"099a7a6d941846f958fe5287ff14968d9fa874f09c7d133a0aae29200dc34d61", 369_645),
}

const (
	github     = "https://raw.githubusercontent.com/"
	uci        = "https://archive.ics.uci.edu/ml/machine-learning-databases/"
	uciLicense = "CC BY 4.0, from the UCI Machine Learning Repository"

	// The first 200,000 lines of the log.
	nasaHeadSHA256 = "3b9e10566fd24f42f7631c0ab9f1159cda668f11a4f4f375e716f2566b00d0a7"
	nasaHeadSize   = 22_005_531
)

// whole returns a file that has one edition, named as in its URL.
func whole(url, sha256 string, size int64) file {
	name := strings.TrimSuffix(path.Base(url), ".gz")
	return file{url, []edition{{name: name, sha256: sha256, size: size}}}
}

// loghub returns one system's sample: its raw lines and their corrected templates.
func loghub(system, logSHA256 string, logSize int64, truthSHA256 string, truthSize int64) Set {
	log := system + "/" + system + "_2k.log"
	truth := log + "_structured_corrected.csv"
	return Set{
		Name: "loghub-" + strings.ToLower(system), Title: "Loghub's " + system + " sample, with templates", Rows: 2000,
		Credit:  "J. Zhu, S. He, P. He, J. Liu and M. R. Lyu, Loghub, ISSRE 2023, https://github.com/logpai/loghub",
		License: "research or academic use only; cite the paper and the repository",
		files: []file{
			{github + "logpai/loghub/master/" + log, []edition{{name: "loghub/" + log, sha256: logSHA256, size: logSize}}},
			{
				github + "logpai/logparser/c82e5481b5a30c56d1bb6a6c332343645178c688/data/loghub_2k_corrected/" + truth,
				[]edition{{name: "loghub/" + truth, sha256: truthSHA256, size: truthSize}},
			},
		},
		format: systemLogFormat{},
	}
}
