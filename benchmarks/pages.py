"""Times the start and the pages of `refld serve` on an RDF output: python benchmarks/pages.py OUT

Each page type is fetched for its largest resources and for a sample of others, while the SPARQL
store loads and again afterwards. The time is the process's CPU time, so it includes the test
client's and is valid on a busy machine. The papers of `generate.py --entities` give every
page type.
"""

import sys
import time
from pathlib import Path
from statistics import median

import psutil
from fastapi.testclient import TestClient

from refld import Settings
from refld.web.app import create_app
from refld.web.options import ServerOptions


def select_page_paths(snapshot):
    """Return the URL paths to fetch from `snapshot`, by page type."""
    index = snapshot.index

    def sample_paths(uris):
        return [snapshot.get_url_path(uri) for uri in uris[:3] + uris[3 :: len(uris) // 7 + 1]]

    papers = sorted(
        index.paper_uris, key=lambda uri: (-len(index.references_by_paper.get(uri, ())), uri)
    )
    queries = ("", "a", "of+the", "s+t+a+c", "2004", "&kind=people", "&kind=organisations")
    queues = ("references", "links", "duplicates", "decisions")
    return {
        "overview": ["/"] * 5,
        "list of papers": [f"/papers?page={page}" for page in range(1, 6)],
        "search": [f"/search?q={query}" for query in queries],
        "paper": sample_paths(papers),
        "paper as Turtle": [f"{path}?format=ttl" for path in sample_paths(papers)],
        "work": sample_paths(index.work_uris),
        "reference": sample_paths(list(index.references)),
        "person": sample_paths(index.search_resources("", "people")),
        "organisation": sample_paths(index.search_resources("", "organisations")),
        "venue": sample_paths(index.venue_uris),
        "series": sample_paths(index.series_uris),
        "review": [f"/review?of={queue}" for queue in queues],
    }


def print_page_times(client, paths_by_type):
    """Print the median and the maximum time of each page type."""
    print(f"{'page':16} {'median ms':>10} {'slowest ms':>11}")
    for page_type, paths in paths_by_type.items():
        durations = []
        for path in paths:
            start_time = time.process_time()
            client.get(path).raise_for_status()
            durations.append(1000 * (time.process_time() - start_time))
        if durations:
            print(f"{page_type:16} {median(durations):10.0f} {max(durations):11.0f}", flush=True)


def main():
    """Print the CPU time until each stage of the start is complete, and the page times."""
    app = create_app(Path(sys.argv[1]), Settings(), ServerOptions())
    snapshot = app.state.refld.snapshot_reloader.content
    print(f"serving after {time.process_time():.1f} s")
    snapshot.build_lazy_indexes()
    print(f"search and queues ready after {time.process_time():.1f} s")
    index, process = snapshot.index, psutil.Process()
    megabytes = process.memory_info().rss >> 20
    print(f"{len(index.paper_uris):,} papers, {len(index.references):,} references; {megabytes} MB")
    paths_by_type = select_page_paths(snapshot)
    with TestClient(app, base_url="http://localhost") as client:
        print_page_times(client, paths_by_type)
        snapshot.graph.store.wait_until_loaded()
        print(f"\nSPARQL store loaded in {sum(process.cpu_times()[2:4]):.1f} s")
        print_page_times(client, paths_by_type)


if __name__ == "__main__":
    main()
