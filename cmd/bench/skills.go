package main

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
)

// The downstream has a skill of each of these sizes, whose one file is also its resource.
var skillSizes = []size{kb10, kb100}

func skillName(bytes int) string { return fmt.Sprint("notes-", bytes) }

func skillURI(bytes int) string { return "skill://bench/" + skillName(bytes) + "/SKILL.md" }

func skillText(bytes int) string {
	return "---\nname: " + skillName(bytes) + "\ndescription: Notes.\n---\n" + document{proseKind, bytes}.text()
}

// skillAnswers has the members of each result, by its method and URI.
var skillAnswers = sync.OnceValue(func() map[[2]string]string {
	answers := map[[2]string]string{{"resources/templates/list"}: `"resourceTemplates":[]`}
	var skills, resources []string
	for _, s := range skillSizes {
		name, uri, text := skillName(s.n), skillURI(s.n), skillText(s.n)
		resources = append(resources, fmt.Sprintf(`{"uri":%q,"name":%q}`, uri, name))
		skills = append(skills, fmt.Sprintf(`{"uri":%[1]q,"frontmatter":{"name":%q,"description":"Notes."},"resources":[{"uri":%[1]q,"digest":"sha256:%[3]x","size":%d}]}`,
			uri, name, sha256.Sum256([]byte(text)), len(text)))
		answers[[2]string{"resources/read", uri}] = fmt.Sprintf(`"contents":[{"uri":%q,"mimeType":"text/markdown","text":%s}]`, uri, quote(text))
	}
	answers[[2]string{"skills/list"}] = `"skills":[` + strings.Join(skills, ",") + "]"
	answers[[2]string{"resources/list"}] = `"resources":[` + strings.Join(resources, ",") + "]"
	return answers
})
