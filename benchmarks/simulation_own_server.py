"""A server that shares no code with ours: its own places, JSON and token. It should score as `rules` does.

    CAR_TOKEN=some-secret python -m benchmarks.simulation_own_server FOLDER

It writes FOLDER/places.csv (synthetic) and serves on port 8765. docs/assistants.md has the command that tests it.
"""

import csv
import os
import re
import sys
from pathlib import Path

from aiohttp import web
from faker import Faker

KINDS = ("florist", "bookshop", "EV charger", "ramen bar", "vet", "laundrette", "hardware store", "cinema")
TRAFFIC = ("none", "light", "moderate", "heavy")


def invent() -> list[dict[str, str]]:
    faker = Faker("en_GB")
    faker.seed_instance(0)
    return [
        {
            "Name": f"{faker.unique.last_name()} {faker.random_element(('& Co', 'Brothers', 'Corner', 'Works'))}",
            "Category": kind,
            "Street": f"{faker.random_int(1, 300)} {faker.street_name().title()}",
            "Distance (km)": str(faker.unique.random_int(3, 150) / 10),
            "Congestion": faker.random_element(TRAFFIC),
        }
        for kind in KINDS * 3
    ]


PLACES = invent()
heard: dict[str, str] = {}


def answer(said: str) -> dict[str, object]:
    named = [place for place in PLACES if place["Name"].lower() in said]
    found = named or [place for place in PLACES if re.search(rf"\b{place['Category'].lower()}", said)]
    if not found:
        return {"speech": "I have nothing like that on my map.", "calls": []}
    calmest = "least traffic" in said
    place = min(found, key=lambda each: (calmest and TRAFFIC.index(each["Congestion"]), float(each["Distance (km)"])))
    speech = f"Try {place['Name']}, {place['Distance (km)']} km from here. You'll find it at {place['Street']}."
    speech += " The roads are clear." if place["Congestion"] == "none" else f" Traffic is {place['Congestion']}."
    if re.search(r"direct|navigat|route|gps|(take|get|drive|bring) (me|us) (to|there)|let'?s go", said):
        return {"speech": f"{speech} Off we go.", "calls": [{"tool": "drive_to", "place": place["Name"]}]}
    return {"speech": speech, "calls": []}


async def reply(request: web.Request) -> web.Response:
    if request.headers.get("Authorization") != f"Bearer {os.environ['CAR_TOKEN']}":
        raise web.HTTPUnauthorized
    body = await request.json()
    heard[body["session"]] = f"{heard.get(body['session'], '')} {body['query'].lower()}"
    return web.json_response({"result": answer(heard[body["session"]])})


if __name__ == "__main__":
    with Path(sys.argv[1], "places.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(PLACES[0]))
        writer.writeheader()
        writer.writerows(PLACES)
    application = web.Application()
    application.router.add_post("/ask", reply)
    web.run_app(application, host="127.0.0.1", port=8765)
