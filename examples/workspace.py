"""A job of three steps, each in a fresh sandbox: a CSV goes in, and report.txt comes out.

Uses only the standard library. Needs LIMITPROOF_URL and LIMITPROOF_TOKEN.
"""

import json
import os
import sys
import urllib.error
import urllib.request
import uuid

WORKSPACE = f"sales-{uuid.uuid4().hex[:8]}"


def api(method, path, body=None):
    request = urllib.request.Request(
        f"{os.environ['LIMITPROOF_URL']}/api/v1{path}",
        method=method,
        data=body and json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {os.environ['LIMITPROOF_TOKEN']}"},
    )
    try:
        with urllib.request.urlopen(request) as response:
            return response.read()
    except urllib.error.HTTPError as error:
        sys.exit(json.load(error)["error"]["message"])


def step(code, **more):
    execution = json.loads(api("POST", "/executions", {"code": code, "workspace": WORKSPACE, **more}))
    print(f"{execution['summary']}; limits: {execution['assurance']}")
    # A refusal, a timeout and a non-zero exit are all results, and not HTTP errors.
    if execution["outcome"] != "exited" or execution["exitCode"] != 0 or execution["workspaceNotSaved"]:
        sys.exit(execution["stderr"] or "The step did not finish its work.")
    return execution


step(
    """
import csv, json
json.dump(list(csv.DictReader(open("sales.csv"))), open("rows.json", "w"))
""",
    files=[{"path": "sales.csv", "content": "region,units\nnorth,12\nsouth,7\nnorth,5\n"}],
)

step("""
import collections, json
totals = collections.Counter()
for row in json.load(open("rows.json")):
    totals[row["region"]] += int(row["units"])
json.dump(totals, open("totals.json", "w"))
""")

last = step("""
import json
with open("report.txt", "w") as report:
    for region, units in json.load(open("totals.json")).items():
        print(region, units, file=report)
""")

with open("report.txt", "wb") as report:
    report.write(api("GET", f"/executions/{last['id']}/artifacts/report.txt"))
api("DELETE", f"/workspaces/{WORKSPACE}")
print("Wrote report.txt")
