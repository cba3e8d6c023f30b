"""xgrep-search's Python package behind a bare stdio loop, for where its `xg` program cannot be had."""

import json
import sys

from xg import Xgrep

index = Xgrep.open(sys.argv[1])
index.build_index()
for line in sys.stdin:
    if "id" not in (request := json.loads(line)):
        continue
    asked = request["params"].get("arguments", {})
    found = index.search(asked["pattern"], regex=asked["regex"], max_count=50) if "pattern" in asked else []
    text = "\n".join(f"{each.file}:{each.line_number}:{each.line}" for each in found)
    print(json.dumps({"id": request["id"], "result": {"content": [{"text": text}]}}), flush=True)
