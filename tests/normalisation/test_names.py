import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.extraction.normalisation.names import split_names
from refld.records.works import AgentName

# Each name as "family, given, suffix"; an organisation has "@" before it.
NAME_LIST_CASES = [
    ("Roe, J. P., & Poe, K.", "Roe, J. P.|Poe, K."),
    ("J.P. Roe, K.-L. Poe, and Yu. Doe", "Roe, J. P.|Poe, K.-L.|Doe, Yu."),
    ("Roe JP, Ng KL, Das A, Amberly LGPM", "Roe, J. P.|Ng, K. L.|Das, A.|Amberly, L. G. P. M."),
    ("Roe, Anna, Peter Poe, and Vu Le", "Roe, Anna|Poe, Peter|Le, Vu"),
    ("Roe, Anna, Poe, Peter J.", "Roe, Anna|Poe, Peter J."),
    ("Roe, Anna/Poe, Hans Peter", "Roe, Anna|Poe, Hans Peter"),
    ("Anna Roe, Vu Le, Peter Poe", "Roe, Anna|Le, Vu|Poe, Peter"),
    ("Anna Roe, Peter Poe", "Roe, Anna|Poe, Peter"),
    ("Quellec Sylvie, Varnier Pierre", "Quellec, Sylvie|Varnier, Pierre"),
    ("Roe, F. Scott", "Roe, F. Scott"),
    ("Roe, Poe and Doe", "Roe|Poe|Doe"),
    ("van der Roe, J., Poe, K. von, L. De Doe", "van der Roe, J.|von Poe, K.|De Doe, L."),
    ("Roe, T. R., Jr., Poe RJ 3rd, K. Doe III", "Roe, T. R., Jr.|Poe, R. J., 3rd|Doe, K., III"),
    ("ROE, Inês Maria; McPOE, T.", "Roe, Inês Maria|McPoe, T."),
    ("VARNIER Hélène et QUELLEC Jean-Yves", "Varnier, Hélène|Quellec, Jean-Yves"),
    ("Anna VAN DER ROE", "Van Der Roe, Anna"),
    ("HAROLD MOSS & THOMAS VANE", "Moss, Harold|Vane, Thomas"),
    ("LI Y T, WU M", "Li, Y. T.|Wu, M."),
    ("Roe (J.), Poe (K. L.)", "Roe, J.|Poe, K. L."),
    ("Núñez Paz, M. y Ruiz de Mar, P.", "Núñez Paz, M.|Ruiz de Mar, P."),
    ("Núñez y Paz, Luis", "Núñez y Paz, Luis"),
    ("Lucía Ordóñez, José Manuel", "Lucía Ordóñez, José Manuel"),
    ("Luis Núñez Paz", "Núñez Paz, Luis"),
    ("Roe, J. Poe, K. Doe, L.", "Roe, J.|Poe, K.|Doe, L."),
    ("Roe J. Poe K.", "Roe, J.|Poe, K."),
    ("Roe, J., ... Poe, K.", "Roe, J.|Poe, K."),
    ("Речнов А. П., Морева О. В. и др.", "Речнов, А. П.|Морева, О. В."),
    ("Речнов Иван Петрович", "Речнов, Иван Петрович"),
    ("林海川, 欧阳雨, 等", "林, 海川|欧阳, 雨"),
    ("周海川、赵雨 王潮生等", "周, 海川|赵, 雨|王, 潮生"),
    ("[德]卡尔·海因著", "海因, 卡尔"),
    ("浜田潮・佐々木凪・磯崎海人編", "浜田, 潮|佐々木, 凪|磯崎, 海人"),
    ("浜田 潮，アンナ・ロウ", "浜田, 潮|ロウ, アンナ"),
    ("ロウ, A., Poe, K.", "ロウ, A.|Poe, K."),
    ("김바다·남궁솔 외", "김, 바다|남궁, 솔"),
    ("国家海洋局", "@国家海洋局"),
    ("البحري، وليد، والساحلي، منى وآخرون", "البحري, وليد|الساحلي, منى"),
    ("سالم عبد الله؛ هدى البحري", "عبد الله, سالم|البحري, هدى"),
    ("دریایی، نیما و ساحلی، مینا", "دریایی, نیما|ساحلی, مینا"),
    ("ימי, ד' וגלי, ר'", "ימי, ד'|גלי, ר'"),
    ("وزارة الموانئ والنقل", "@وزارة الموانئ والنقل"),
    ("Lautan, A. dan Ombak, M., dkk.", "Lautan, A.|Ombak, M."),
    ("Diputació de Portmar", "@Diputació de Portmar"),
    ("A. Sand- bar and K. Poe", "Sandbar, A.|Poe, K."),
    ("Gemeente Zeedorp", "@Gemeente Zeedorp"),
    ("海老原 恵", "海老原, 恵"),
    ("Roe, Ulrike u. a.", "Roe, Ulrike"),
    ("Roe J, et al.", "Roe, J."),
    ("In: Roe, Ed (Hrsg.)", "Roe, Ed"),
    ("edited by Anna Roe", "Roe, Anna"),
    ("NTCX", "@NTCX"),
    ("Roe, J., & WHO.", "Roe, J.|@WHO"),
    ("NTCX/UNZO", "@NTCX|@UNZO"),
    ("Ministry of Tides, Dunes and Harbours", "@Ministry of Tides, Dunes and Harbours"),
    ("Tide and Harbour Organization", "@Tide and Harbour Organization"),
    ("Roe J, Council M; TIDE Study Group", "Roe, J.|Council, M.|@TIDE Study Group"),
    ("Roe, J., & Coastal Research Council.", "Roe, J.|@Coastal Research Council"),
    ("Bundesamt für Küsten und Häfen (BKH)", "@Bundesamt für Küsten und Häfen (BKH)"),
    ("———.", ""),
    ("Ders.", ""),
    ("———, and P. Roe", "Roe, P."),
    ("Klaus Roe, a. a. O.", "Roe, Klaus"),
    ("Anna Dalla Roe", "Dalla Roe, Anna"),
    ("Núñez Zorbal, José Manuel", "Núñez Zorbal, José Manuel"),
    ("Roe VdC, Zorbal Aquino AGHE", "Roe, VdC|Zorbal Aquino, A. G. H. E."),
    ("", ""),
]
STYLES = ["{f}, {i}.", "{i}. {f}", "{f} {i}", "{f}, {g}", "{g} {f}", "{g} {i}. {f}"]
PERSON_STRATEGY = st.tuples(
    st.sampled_from(["Anna", "Peter", "Jean-Pierre", "Susan"]),
    st.sampled_from(["Smith", "van der Berg", "Müller", "O'Brien", "Zorbquill-Jones"]),
)


def format_name(name):
    if name.name:
        return f"@{name.name}"
    return ", ".join(filter(None, (name.family, name.given, name.suffix)))


@pytest.mark.parametrize(("raw_text", "names"), NAME_LIST_CASES)
def test_split_names_parses_list(raw_text, names):
    assert "|".join(map(format_name, split_names(raw_text))) == names


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(PERSON_STRATEGY, min_size=1, max_size=5),
    st.sampled_from(STYLES),
    st.sampled_from([", ", "; ", "/", " and "]),
)
def test_split_names_recovers_family_names_in_any_style(authors, style, separator):
    raw_text = separator.join(style.format(g=g, i=g[0], f=f) for g, f in authors)
    assert [name.family for name in split_names(raw_text)] == [f for _, f in authors]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.lists(
        st.sampled_from([*" ,;.()-&海", " and ", " y ", "J", "AB", "Jr", "de ", "Roe", "Council"])
        | st.characters()
    ).map("".join)
)
def test_split_names_never_returns_empty_name(text):
    for name in split_names(text):
        assert isinstance(name, AgentName)
        assert bool(name.family) != bool(name.name)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PERSON_STRATEGY, min_size=1, max_size=4), st.sampled_from(STYLES))
def test_split_names_fast_path_matches_general_path(authors, style):
    raw_text = "; ".join(style.format(g=g, i=g[0], f=f) for g, f in authors)
    assert len(split_names(raw_text)) == len(authors)
    assert split_names(raw_text) == split_names(raw_text + " et al.")


@pytest.mark.parametrize("et_al_word", ["외", "等", "他", "ほか"])
def test_split_names_removes_east_asian_et_al(et_al_word):
    assert split_names(f"김바다 {et_al_word}") == (AgentName("바다", "김"),)
