package traffic

import (
	"path"
	"slices"
	"strings"
)

// Content is the kind of thing that a path names.
type Content uint8

// The kinds of content. A browser fetches the assets, images and the like,
// without being asked.
const (
	Page     Content = iota // HTML, a directory, a program, or anything not below
	Image                   // a picture or an icon
	Support                 // a style sheet, script or font
	Download                // a document, archive, sound or film
	Feed                    // RSS, Atom, or data for programs
)

// IsAsset reports whether a browser fetches such content as part of a page.
func (c Content) IsAsset() bool { return c == Image || c == Support }

var contentByExtension = func() map[string]Content {
	byExtension := map[string]Content{}
	for content, extensions := range map[Content]string{
		Image:    "apng avif bmp gif ico jpeg jpg png svg tif tiff webp xbm",
		Support:  "css eot js map mjs otf swf ttf wasm webmanifest woff woff2",
		Download: "7z apk au avi bz2 deb dmg doc docx epub exe flac gem gz iso jar m4a m4v mkv mov mp3 mp4 mpeg mpg msi ogg pdf ppt pptx ps rar rpm tar tgz wav webm whl xls xlsx xz zip zst",
		Feed:     "atom json rdf rss xml",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			byExtension["."+extension] = content
		}
	}
	return byExtension
}()

// ContentOf guesses from its ending what a path names.
func ContentOf(urlPath string) Content {
	name := strings.ToLower(path.Base(urlPath))
	if name == "feed" || name == "rss" || name == "atom" {
		return Feed
	}
	return contentByExtension[path.Ext(name)]
}

// Parts of paths that attackers try on every site. No visitor follows a link
// to a secret, whatever the answer; a back door is some sites' front door, so
// it counts only where the request failed.
var (
	secrets   = []string{"/.env", "/.git/", "/.aws/", "/.ssh/", "/.svn/", "/.htpasswd", "/.ds_store", "/etc/passwd", "../../", "%2e%2e", "wp-config", "eval-stdin", "${jndi"}
	backDoors = []string{".php", ".asp", ".jsp", ".cgi", ".sql", ".bak", "/wp-", "admin", "/actuator", "/manager/", "/console", "editor/", "/hnap1", "/owa/"}
	signIns   = []string{"login", "logon", "signin", "sign_in", "sign-in", "xmlrpc"}
)

// agentKind is what a user agent says that it is.
type agentKind uint8

const (
	browserAgent agentKind = iota // or none
	pollerAgent
	crawlerAgent
	programAgent // any other: an HTTP library, a tool, anything with a contact address
)

var (
	pollerWords  = []string{"feed", "rss", "subscribers", "monitor", "uptime", "health", "probe", "pingdom"}
	crawlerWords = []string{"bot", "crawl", "spider", "slurp", "archiv", "scrapy"}
	programWords = []string{"scan", "fetch", "check", "preview", "headless", "http", "www.", "@", "curl", "wget", "python", "java/", "perl", "powershell", "grab", "nmap", "nikto"}
	browserWords = []string{"mozilla", "opera", "safari", "lynx", "links", "w3m", "browser", "firefox", "chrome"}
)

func kindOfAgent(agent string) agentKind {
	agent = strings.ReplaceAll(strings.ToLower(agent), "cubot", "") // a make of phone
	switch {
	case containsAny(agent, pollerWords):
		return pollerAgent
	case containsAny(agent, crawlerWords):
		return crawlerAgent
	case containsAny(agent, programWords), agent != "" && !containsAny(agent, browserWords):
		return programAgent
	}
	return browserAgent
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
