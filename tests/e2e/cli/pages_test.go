// The manual's pages as text: their parts, and what they refer to.
package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan    = regexp.MustCompile("`([^`]+)`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

type block struct{ language, text string }

type page struct {
	name   string // from the top of the source tree
	prose  string // all but the blocks
	blocks []block
}

func readFile(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(harness.Root(), name))
	harness.Must(t, err)
	return string(content)
}

func exists(name string) bool {
	_, err := os.Stat(filepath.Join(harness.Root(), name))
	return err == nil
}

func readPage(t *testing.T, name string) page {
	text := readFile(t, name)
	page := page{name: name, prose: fencedBlock.ReplaceAllString(text, "")}
	for _, match := range fencedBlock.FindAllStringSubmatch(text, -1) {
		page.blocks = append(page.blocks, block{match[1], match[2]})
	}
	return page
}

// spans returns the code within sentences and tables.
func (page page) spans() (spans []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(page.prose, -1) {
		spans = append(spans, strings.ReplaceAll(match[1], "\n", " "))
	}
	return spans
}

func (page page) hasAnchor(anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(page.prose, -1) {
		if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

// manual returns every page, the README first.
func manual(t *testing.T) []page {
	paths, err := filepath.Glob(filepath.Join(harness.Root(), "docs", "*.md"))
	harness.Must(t, err)
	pages := []page{readPage(t, "README.md"), readPage(t, "examples/README.md")}
	for _, path := range paths {
		pages = append(pages, readPage(t, "docs/"+filepath.Base(path)))
	}
	return pages
}

// samples returns the manual's code blocks in one language, and requires that there are some.
func samples(t *testing.T, language string) (texts []string) {
	for _, page := range manual(t) {
		for _, block := range page.blocks {
			if block.language == language {
				texts = append(texts, block.text)
			}
		}
	}
	if len(texts) == 0 {
		t.Fatalf("found no sample of %s", language)
	}
	return texts
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	pages := manual(t)
	for _, page := range pages[1:] {
		harness.Contains(t, pages[0].prose, "("+page.name+")")
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	for _, page := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(page.prose, -1) {
			target, anchor := page.name, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page.name), match[1])
			}
			if !exists(target) || anchor != "" && !readPage(t, target).hasAnchor(anchor) {
				t.Errorf("%s: %s leads nowhere", page.name, match[0][1:])
			}
		}
	}
}

// A path counts if it begins with a folder of the source tree.
func TestTheSourceFilesThatTheManualNamesExist(t *testing.T) {
	path := regexp.MustCompile(`^([\w.]+)/[a-z_./-]*(?: |$)`)
	for _, page := range manual(t) {
		for _, span := range page.spans() {
			match := path.FindStringSubmatch(span)
			if match == nil || !exists(match[1]) || strings.HasPrefix(match[1], "build") || match[1] == ".." {
				continue
			}
			if name := strings.TrimSpace(match[0]); !exists(name) && !exists(filepath.Join(filepath.Dir(page.name), name)) {
				t.Errorf("%s names %s, which does not exist", page.name, name)
			}
		}
	}
}

func TestTheManualListsEveryAlertRule(t *testing.T) {
	rules := readFile(t, "deploy/prometheus/alerts.yml")
	for _, match := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(rules, -1) {
		harness.Contains(t, readFile(t, "docs/deploying.md"), "`"+match[1]+"`")
	}
}
