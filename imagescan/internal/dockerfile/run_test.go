package dockerfile_test

import "testing"

func TestRun(t *testing.T) {
	checkTrees(t, []treeCase{
		{name: "as USER, in WORKDIR, with arguments", text: "FROM base\nARG D=d\nUSER app\nWORKDIR /data\nRUN mkdir $D",
			want: entries{"/data/d": "1001:50 0755"}},
		{name: "exec form", text: "FROM base\nRUN [\"mkdir\", \"/$D\"]", want: entries{"/$D": "0:0 0755"}},
		{name: "here-documents", text: "FROM base\nRUN <<EOF\nmkdir /a\nEOF\nRUN <<EOF\n#!/bin/sh\nmkdir /b\nEOF\nRUN cat <<EOF >/c\nx\nEOF",
			want: entries{"/a": "0:0 0755", "/b": "0:0 0755", "/c": "0:0 0644", "/.heredoc": "absent"}},
		{name: "mounts go away", text: "FROM base\nRUN --mount=target=/src --mount=type=cache,target=/data cp /src/run.sh /run/ && touch /data/x",
			want: entries{"/run/run.sh": "0:0 0755", "/src": "absent", "/data/x": "absent", "/data": "1001:50 0700"}},
		{name: "builders differ after VOLUME", text: "FROM base\nVOLUME /data\nRUN chmod 770 /data /run\nCOPY a.txt /data/",
			want: entries{"/data": "?", "/run": "0:0 0770", "/data/a.txt": "0:0 0644"}},
		{name: "an installer", text: "FROM base\nRUN apt-get install -y nginx\nCOPY --chown=nginx a.txt /a",
			want: entries{"/bin/nginx": "unknown", "/a": "?"}},
		{name: "a compiler's output", text: "FROM base AS b\nWORKDIR /src\nRUN go build -o app .\nFROM scratch\nCOPY --from=b /src/app /a\nCOPY --from=b --chown=1 --chmod=555 /src/app /b",
			want: entries{"/a": "0:0 0755", "/b": "1:1 0555", "/c": "absent"}},
	})
}
