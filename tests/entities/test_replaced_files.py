"""Tests of URI stability when input files change, asserted on the output file only."""

import random
import shutil

import pytest
from rdflib import Graph, Literal, Namespace
from rdflib.namespace import DC, OWL, RDF

import refld

BIRO = Namespace("http://purl.org/spar/biro/")
C4O = Namespace("http://purl.org/spar/c4o/")
REFLD = Namespace("https://refld.example/vocab#")
TITLE = "Seasonal grazing of upland meadows in Austria"
OTHER_TITLE = "Lichen cover as a record of quarry dust"
HEADER = "Upland Studies 12 (2019) 3-19\nDOI: 10.5555/upland.2019.3\n\n"
FAMILY_NAMES = "Arden Brandt Castell Dorsey Ekberg Farrow Gillis Hartley Imhof Jessop Kovac Lindt"
TOPICS = (
    "Soil compaction under sheep tracks",
    "Hay yields after late frosts",
    "Counting orchids along mountain transects",
    "Drainage ditches and wading birds",
    "Nitrogen budgets of summer pastures",
    "Stone walls as corridors for beetles",
    "Mapping bracken from aerial photographs",
    "Wool prices and flock sizes",
    "Seed banks beneath abandoned terraces",
    "Snow cover and the start of growth",
    "Cattle breeds for steep slopes",
    "Peat erosion along footpaths",
)


def format_reference(index, style="apa", journal="Journal of Pasture Research"):
    family, title, year = FAMILY_NAMES.split()[index], TOPICS[index], 1990 + index
    volume, pages = 10 + index, f"{100 + 20 * index}-{110 + 20 * index}"
    return {
        "apa": f"{family}, M., & Weller, T. ({year}). {title}. {journal}, {volume}(1), {pages}.",
        "plain": f"M. {family} and T. Weller. {title}. {journal}, {volume}(1):{pages}, {year}.",
        "vancouver": f"{family} M, Weller T. {title}. J Pasture Res. {year};{volume}(1):{pages}.",
    }[style]


def format_paper(title=TITLE, indices=range(6), style="apa", body="We fenced plots.", **options):
    references = [
        f"[{number}] {format_reference(index, style, **options)}"
        for number, index in enumerate(indices, 1)
    ]
    front_matter = (
        f"{title}\n\nNora Ashdown and Felix Quarrie\n\nAbstract\n\nWe studied plots for years."
    )
    return (
        f"{front_matter}\n\n1 Introduction\n\n{body}\n\nReferences\n\n"
        + "\n\n".join(references)
        + "\n"
    )


class Job:
    """Repeated conversions of one input directory into one output."""

    def __init__(self, directory):
        self.directory = directory
        self.input_directory, self.output = directory / "input", directory / "out.nt"

    def convert_files(self, files, **settings):
        shutil.rmtree(self.input_directory, ignore_errors=True)
        for name, text in files.items():
            (self.input_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.input_directory / name).write_text(text, encoding="utf-8")
        settings = refld.Settings(jobs=1, **settings)
        refld.convert_to_file([self.input_directory], self.output, settings, confirm_drop=True)
        return Graph().parse(self.output)

    def delete_state(self):
        shutil.rmtree(self.directory / ".refld")


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def build_record(title, text, rights="openAccess", number=1):
    fields = [
        ("title", "none", title),
        ("identifier", "uri", f"https://hdl.handle.net/1234/{number}"),
        ("rights", "none", f"info:eu-repo/semantics/{rights}"),
    ]
    values = "".join(
        f'<dcvalue element="{element}" qualifier="{qualifier}">{value}</dcvalue>'
        for element, qualifier, value in fields
    )
    return {
        f"item_{number}/dublin_core.xml": f"<dublin_core>{values}</dublin_core>",
        f"item_{number}/contents": "paper.txt\tbundle:ORIGINAL\n",
        f"item_{number}/paper.txt": text,
    }


def get_uri(graph, title):
    return graph.value(None, DC.title, Literal(title), any=False)


def get_deprecated_uris(graph):
    return set(graph.subjects(OWL.deprecated, Literal(True)))


def get_active_uris(graph):
    return set(graph.subjects()) - get_deprecated_uris(graph)


def assert_uris_keep_meaning(before, after):
    assert set(before.subjects()) <= set(after.subjects())
    for predicate in (DC.title, BIRO.references):
        for subject, value in before.subject_objects(predicate):
            assert after.value(subject, predicate) == value or subject in get_deprecated_uris(after)


@pytest.mark.parametrize("is_state_lost", [False, True])
@pytest.mark.parametrize(
    ("file_name", "title", "style"),
    [
        ("a.txt", TITLE, "plain"),
        ("a.txt", TITLE + ": a field experiment", "vancouver"),
        ("final.txt", "Seasonal grazing of the upland meadow in Austria", "apa"),
        ("final.txt", "Seasonal grazing of mountain meadows in Austria", "plain"),
    ],
)
def test_published_version_keeps_every_uri(job, file_name, title, style, is_state_lost):
    before = job.convert_files({"a.txt": format_paper()})
    if is_state_lost:
        job.delete_state()
    after = job.convert_files(
        {file_name: HEADER + format_paper(title, [7, 5, 4, 3, 2, 1, 0, 6], style)}
    )
    assert get_uri(after, title) == get_uri(before, TITLE) is not None
    assert get_active_uris(before) <= get_active_uris(after)
    for reference, work in before.subject_objects(BIRO.references):
        assert after.value(reference, BIRO.references) == work


@pytest.mark.parametrize("is_state_lost", [False, True])
@pytest.mark.parametrize(
    "title",
    [
        OTHER_TITLE,
        "Seasonal grazing of upland meadows in Australia",
        "Seasonal mowing of upland meadows in Austria",
        TITLE + ", part II",
        "Corrigendum to " + TITLE,
    ],
)
def test_other_paper_in_same_file_deprecates_uri(job, title, is_state_lost):
    before = job.convert_files({"a.txt": format_paper()})
    if is_state_lost:
        job.delete_state()
    after = job.convert_files({"a.txt": format_paper(title, range(1, 7))})
    assert get_uri(before, TITLE) in get_deprecated_uris(after)
    assert (get_uri(before, TITLE), OWL.sameAs, None) not in after
    assert_uris_keep_meaning(before, after)


def test_other_paper_in_same_record_deprecates_uri(job):
    before = job.convert_files(build_record(TITLE, format_paper()))
    after = job.convert_files(build_record(OTHER_TITLE, format_paper(OTHER_TITLE)))
    assert get_uri(before, TITLE) in get_deprecated_uris(after)
    assert_uris_keep_meaning(before, after)


def test_rewritten_paper_in_other_file_deprecates_uri(job):
    before = job.convert_files({"a.txt": format_paper()})
    after = job.convert_files({"b.txt": format_paper(OTHER_TITLE)})
    assert get_uri(before, TITLE) in get_deprecated_uris(after)


def test_ibid_after_replaced_reference_gets_new_uri(job):
    before = job.convert_files({"a.txt": format_paper() + "\n[7] Ibid., p. 205.\n"})
    assert (None, REFLD.shortForm, Literal(True)) in before
    after = job.convert_files(
        {"a.txt": format_paper(indices=[0, 1, 2, 3, 4, 9]) + "\n[7] Ibid., p. 205.\n"}
    )
    assert_uris_keep_meaning(before, after)


def test_same_title_with_other_references_gets_new_uri(job):
    before = job.convert_files({"a.txt": format_paper()})
    after = job.convert_files({"a.txt": format_paper(indices=range(6, 12))})
    assert get_uri(before, TITLE) in get_deprecated_uris(after)


def test_swapped_and_edited_files_keep_their_uris(job):
    before = job.convert_files(
        {"a.txt": format_paper(), "b.txt": format_paper(OTHER_TITLE, range(2, 9))}
    )
    edited_paper = format_paper(OTHER_TITLE, range(2, 9), body="Edited.")
    after = job.convert_files({"b.txt": format_paper(body="Edited."), "a.txt": edited_paper})
    assert not get_deprecated_uris(after)
    assert_uris_keep_meaning(before, after)


def test_replaced_reference_is_deprecated_and_restored(job):
    before = job.convert_files({"a.txt": format_paper()})
    after = job.convert_files({"a.txt": format_paper(indices=[0, 1, 9, 3, 4, 5])})
    assert get_uri(before, TOPICS[2]) in get_deprecated_uris(after)
    assert_uris_keep_meaning(before, after)
    assert get_active_uris(job.convert_files({"a.txt": format_paper()})) == get_active_uris(before)


def test_changed_venue_gets_new_uri(job):
    before = job.convert_files({"a.txt": format_paper()})
    after = job.convert_files({"a.txt": format_paper(journal="Alpine Ecology Letters")})
    assert get_uri(before, "Journal of Pasture Research") in get_deprecated_uris(after)
    assert_uris_keep_meaning(before, after)


def test_deprecated_uri_is_not_minted_for_other_work(job):
    doi = " doi:10.5555/pasture.book\n"
    before = job.convert_files({"a.txt": format_paper(indices=[0, 1, 2, 3]).rstrip() + doi})
    job.convert_files({"a.txt": format_paper(indices=[0, 1, 2])})
    after = job.convert_files({"a.txt": format_paper(indices=[0, 1, 2, 8]).rstrip() + doi})
    assert get_uri(before, TOPICS[3]) in get_deprecated_uris(after)
    assert_uris_keep_meaning(before, after)


@pytest.mark.parametrize("is_state_lost", [False, True])
def test_dropped_mention_is_deprecated(job, is_state_lost):
    first = format_paper(body="Tracks compact the soil [1]. Frost lowers the yield [2].")
    before = job.convert_files({"a.txt": first}, contexts=True)
    if is_state_lost:
        job.delete_state()
    second = format_paper(body="Tracks compact the soil [1]. Orchids are rare there [3].")
    after = job.convert_files({"a.txt": second}, contexts=True)
    mentions = set(before.subjects(RDF.type, C4O.InTextReferencePointer))
    assert (len(mentions), len(mentions & get_deprecated_uris(after))) == (2, 1)
    assert_uris_keep_meaning(before, after)


def test_withheld_paper_is_removed_and_restored_with_its_uris(job):
    public = build_record(OTHER_TITLE, format_paper(OTHER_TITLE, range(7, 12)), number=2)
    job.convert_files(public | build_record(TITLE, format_paper(indices=range(7))))
    text = format_paper(style="plain")
    before = job.convert_files(public | build_record(TITLE, text))
    withheld = job.convert_files(public | build_record(TITLE, text, "embargoedAccess"))
    assert get_uri(before, TITLE) not in set(withheld.all_nodes())
    assert not get_deprecated_uris(withheld)
    assert set(job.convert_files(public | build_record(TITLE, text))) == set(before)


def test_corrected_string_deprecates_replaced_work(tmp_path):
    source, output, graphs = tmp_path / "references.txt", tmp_path / "out.nt", []
    for lines in ([(0, "apa"), (1, "apa")], [(0, "plain"), (2, "apa")]):
        source.write_text("\n".join(format_reference(*line) for line in lines))
        refld.parse_to_file(source, output)
        graphs.append(Graph().parse(output))
    assert get_uri(graphs[0], TOPICS[0]) in get_active_uris(graphs[1])
    assert get_uri(graphs[0], TOPICS[1]) in get_deprecated_uris(graphs[1])
    assert_uris_keep_meaning(*graphs)


@pytest.mark.parametrize("seed", range(4))
def test_random_replacements_never_lose_or_reassign_uri(job, seed):
    generator = random.Random(seed)
    titles = [TITLE, OTHER_TITLE, "Why shepherds move their flocks at dawn", "Barns of the valley"]
    before = Graph()
    for _ in range(6):
        files = {
            name: format_paper(
                title, generator.sample(range(9), 5), generator.choice(["apa", "plain"])
            )
            for name, title in zip(["a.txt", "b.txt"], generator.sample(titles, 2), strict=True)
        }
        after = job.convert_files(files)
        assert len(set(after.subjects(RDF.type, REFLD.Paper))) == 2
        assert_uris_keep_meaning(before, after)
        if generator.random() < 0.3:
            job.delete_state()
            assert set(job.convert_files(files)) == set(after)
        before = after
