package loggen

import (
	"fmt"
	"slices"
	"strings"
)

var kinds = [...]struct {
	name           string
	share          float64 // of the clients
	returns        float64 // the chance of one more visit
	posesAsBrowser float64
	agents         []string
	visit          func(*generator, *client)
}{
	Reader:     {"reader", 0.40, 0.25, 1, nil, func(g *generator, c *client) { g.browse(c, g.count(5, 0.7), 0.03) }},
	Glancer:    {"glancer", 0.47, 0.1, 1, nil, func(g *generator, c *client) { g.browse(c, g.count(1, 0.35), 0.01) }},
	Downloader: {"downloader", 0.09, 0.15, 0.75, []string{"Wget/1.21.4", "curl/8.5.0"}, (*generator).download},
	Crawler:    {"crawler", 0.015, 0.6, 0.25, []string{"Mozilla/5.0 (compatible; ExampleBot/2.1; +https://search.example/bot)", "ExampleSpider/1.0"}, (*generator).crawl},
	Poller:     {"poller", 0.01, 0.5, 0.15, []string{"ExampleFeedReader/3.2", "Go-http-client/2.0"}, (*generator).poll},
	Scanner:    {"scanner", 0.015, 0.1, 0.7, []string{"python-requests/2.31.0", "-"}, (*generator).scan},
}

var browsers = []string{
	"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/132.0.0.0 Safari/537.36",
	"Mozilla/5.0 (X11; Linux x86_64; rv:134.0) Gecko/20100101 Firefox/134.0",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 18_2 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.2 Mobile/15E148 Safari/604.1",
}

var weakSpots = strings.Fields(`/wp-login.php /xmlrpc.php /.env /.git/config /phpmyadmin/ /admin/ /backup.zip /config.json /server-status
	/cgi-bin/test /old/ /login /api/v1/users /shell.php /db.sql /test/ /owa/ /setup /debug/vars /vendor/composer/installed.json`)

const origin = "https://www.example.org"

type file struct {
	path string
	size int
}

type page struct {
	file
	assets []file
}

type site struct {
	pages     []page
	downloads []file
}

func (g *generator) newSite() site {
	shared := []file{{"/static/site.css", 14_200}, {"/static/site.js", 48_900}, {"/images/logo.png", 5_300}}
	s := site{pages: []page{{file{"/", 7_400}, shared}}}
	sections := []string{"news", "guides", "guides/advanced", "projects", "archive/2024", "about"}
	for i := range 600 {
		p := page{file{fmt.Sprintf("/%s/page-%d.html", popular(g, sections), i), g.count(9_000, 0.7)}, slices.Clip(shared)}
		for j := range g.IntN(4) {
			p.assets = append(p.assets, file{fmt.Sprintf("/images/%d-%d.%s", i, j, pick(g, []string{"jpg", "gif", "png"})), g.count(25_000, 1)})
		}
		s.pages = append(s.pages, p)
	}
	for i := range 40 {
		s.downloads = append(s.downloads, file{fmt.Sprintf("/files/item-%d.%s", i, pick(g, []string{"pdf", "zip", "mp4"})), g.count(900_000, 1)})
	}
	return s
}

// browse opens pages as a person does, and after each may fetch a download.
func (g *generator) browse(c *client, pages int, downloads float64) {
	referrer := pick(g, []string{"", "https://search.example/"})
	textOnly := g.chance(0.08) // or behind a cache that serves the assets
	for range pages {
		p := popular(g, g.site.pages)
		switch {
		case g.chance(0.02):
			g.request(c, "GET", file{path: p.path + ".old"}, 404, referrer)
			p.assets = nil
		case g.chance(0.03):
			g.request(c, "POST", file{path: "/search"}, 302, referrer)
			fallthrough
		default:
			g.fetch(c, p.file, referrer)
		}
		referrer = origin + p.path
		for _, asset := range p.assets {
			if !textOnly && (!c.cache[asset.path] || g.chance(0.15)) {
				c.clock += g.around(0.3, 1)
				g.fetch(c, asset, referrer)
			}
		}
		c.clock += g.around(35, 1.1)
		if g.chance(downloads) {
			g.fetch(c, popular(g, g.site.downloads), referrer)
		}
	}
}

// fetch asks for a file, and mostly only revalidates one that the client has.
func (g *generator) fetch(c *client, f file, referrer string) {
	status := 200
	if c.cache[f.path] && g.chance(0.7) {
		status = 304
	}
	c.cache[f.path] = true
	g.request(c, "GET", f, status, referrer)
}

func (g *generator) download(c *client) {
	referrer := ""
	if strings.HasPrefix(c.agent, "Mozilla") && g.chance(0.5) {
		g.browse(c, 1, 0)
		referrer = origin + "/"
	}
	for range g.count(2, 0.8) {
		g.fetch(c, popular(g, g.site.downloads), referrer)
		c.clock += g.around(60, 1)
	}
}

func (g *generator) crawl(c *client) {
	if g.chance(0.6) {
		g.request(c, "GET", file{"/robots.txt", 120}, 200, "")
	}
	const deadLinks, assets = 0.05, 0.05
	pause := g.around(6, 1)
	for range min(g.count(25, 1.2), 1000) {
		c.clock += g.around(pause, 0.3)
		switch p := pick(g, g.site.pages); {
		case g.chance(deadLinks):
			g.request(c, "GET", file{path: p.path + ".old"}, 404, "")
		case g.chance(assets):
			g.fetch(c, pick(g, p.assets), "")
		default:
			g.fetch(c, p.file, "")
		}
	}
}

func (g *generator) poll(c *client) {
	method, target := "GET", pick(g, []file{{"/feed.xml", 22_000}, g.site.pages[0].file})
	if g.chance(0.25) {
		method = "HEAD"
	}
	period := pick(g, []float64{60, 300, 900, 3600})
	for range min(g.count(12, 0.8), 24*3600/int(period)) {
		if method == "GET" {
			g.fetch(c, target, "")
		} else {
			g.request(c, method, target, 200, "")
		}
		c.clock += g.around(period, 0.02)
	}
}

func (g *generator) scan(c *client) {
	if g.chance(0.5) {
		g.fetch(c, g.site.pages[0].file, "")
	}
	for range min(g.count(8, 1.3), 1000) {
		c.clock += g.around(0.5, 1)
		g.request(c, pick(g, []string{"GET", "GET", "GET", "GET", "POST"}), file{path: pick(g, weakSpots)}, pick(g, []int{404, 404, 404, 404, 403, 301}), "")
	}
}
