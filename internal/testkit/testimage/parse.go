package testimage

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Parse reads an image from lines such as these. Indentation, blank lines and
// lines that start with # mean nothing.
//
//	platform linux/arm64
//	user 101
//	env HOME=/app
//	workdir /app
//	volume /data
//	expose 8080
//	entrypoint /entry.sh
//	cmd ["nginx", "-g", "daemon off;"]
//
//	dir /var/cache/nginx 101:101 0750
//	program /usr/sbin/nginx caps=NET_BIND_SERVICE
//	link /bin usr/bin
//	file /entry.sh 0755
//	| #!/bin/sh
//	| exec "$@"
//
//	layer RUN rm -r /var/cache/*
//	opaque /var/cache
//	remove /etc/motd
//	hardlink /start.sh /entry.sh
//
// Owner, mode and caps are optional, in any order. A program is a binary file of
// mode 0755. Lines that start with | are the content of the file above them.
// A layer line starts another layer and gives its history.
func Parse(text string) (Image, error) {
	var img Image
	for i, line := range strings.Split(text, "\n") {
		if err := img.parseLine(strings.TrimLeft(strings.TrimSuffix(line, "\r"), " \t")); err != nil {
			return Image{}, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return img, nil
}

func (img *Image) parseLine(line string) (err error) {
	if content, ok := strings.CutPrefix(line, "|"); ok {
		files := img.top().Files
		if len(files) == 0 || files[len(files)-1].Type != Regular {
			return errors.New("content must follow a file")
		}
		files[len(files)-1].Content += strings.TrimPrefix(content, " ") + "\n"
		return nil
	}
	if line == "" || line[0] == '#' {
		return nil
	}
	keyword, rest, _ := strings.Cut(line, " ")
	switch rest = strings.TrimSpace(rest); keyword {
	case "platform":
		img.Platform = rest
	case "user":
		img.User = rest
	case "env":
		img.Env = append(img.Env, rest)
	case "workdir":
		img.WorkingDir = rest
	case "volume":
		img.Volumes = append(img.Volumes, rest)
	case "expose":
		if !strings.Contains(rest, "/") {
			rest += "/tcp"
		}
		img.Ports = append(img.Ports, rest)
	case "entrypoint":
		img.Entrypoint, err = parseCommand(rest)
	case "cmd":
		img.Cmd, err = parseCommand(rest)
	case "layer":
		img.Layers = append(img.Layers, Layer{CreatedBy: rest})
	default:
		var file File
		file, err = parseFile(keyword, strings.Fields(rest))
		top := img.top()
		top.Files = append(top.Files, file)
	}
	return err
}

func (img *Image) top() *Layer {
	if len(img.Layers) == 0 {
		img.Layers = []Layer{{}}
	}
	return &img.Layers[len(img.Layers)-1]
}

func parseCommand(text string) (words []string, err error) {
	if !strings.HasPrefix(text, "[") {
		return strings.Fields(text), nil
	}
	err = json.Unmarshal([]byte(text), &words)
	return words, err
}

var fileKeywords = map[string]File{
	"file": {}, "program": {Mode: 0o755, Content: ELF}, "dir": {Type: Dir}, "link": {Type: Symlink},
	"hardlink": {Type: HardLink}, "remove": {Type: Whiteout}, "opaque": {Type: Opaque},
}

func parseFile(keyword string, words []string) (File, error) {
	file, ok := fileKeywords[keyword]
	switch isLink := file.Type == Symlink || file.Type == HardLink; {
	case !ok:
		return file, fmt.Errorf("unknown keyword %q", keyword)
	case isLink && len(words) < 2:
		return file, fmt.Errorf("%s needs a path and a target", keyword)
	case len(words) == 0:
		return file, fmt.Errorf("%s needs a path", keyword)
	case isLink:
		file.Path, file.Link, words = words[0], words[1], words[2:]
	default:
		file.Path, words = words[0], words[1:]
	}
	for _, word := range words {
		var err error
		if names, ok := strings.CutPrefix(word, "caps="); ok {
			file.Caps = strings.Split(names, ",")
		} else if strings.Contains(word, ":") {
			_, err = fmt.Sscanf(word, "%d:%d", &file.UID, &file.GID)
		} else if file.Mode, err = strconv.ParseInt(word, 8, 13); file.Mode == 0 {
			file.Mode = NoAccess
		}
		if err != nil {
			return file, fmt.Errorf("%q is not UID:GID, an octal mode or caps=NAMES", word)
		}
	}
	return file, nil
}
