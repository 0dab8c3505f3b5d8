"""Tests of merging the citations of cases, legislation, patents and standards."""

import pytest

from refld.extraction.pipeline import ExtractionPipeline
from refld.matching.work_clustering import cluster_works

# The citations in each group cite one work, and no two groups cite the same.
GROUPS = [
    ["Harker v. Fen Board, 412 F.3d 118, 121 (2d Cir. 2005).", "Harker v. Fen Bd., 412 F. 3d 118."],
    ["Harker v. Fen Board, 412 F.3d 181 (2d Cir. 2005)."],
    ["Harker v. Fen Board, 412 F.2d 118 (2d Cir. 1969)."],
    ["Harker v. Fen Board, 546 U.S. 901 (2005)."],
    ["Pellow v. Corrie, 546 U.S. 901 (2005)."],
    ["Pryce v Voyle [1932] AC 562 (HL).", "Pryce v Voyle [1932] A.C. 562, 580."],
    ["Pryce v Voyle [1933] AC 562."],
    ["Pryce v Dacre [2009] UKHL 61, [2009] 1 WLR 2764.", "Pryce v Dacre [2009] UKHL 61 [23]."],
    ["Case C-131/12 Tiedke v Commission EU:C:2014:317.", "ECLI:EU:C:2014:317, para 4."],
    ["Case C-131/12 Tiedke v Commission EU:C:2014:55."],
    ["BVerfGE 65, 1 (43).", "BVerfG, Urt. v. 15.12.1983 – 1 BvR 209/83, BVerfGE 65, 1."],
    ["BVerfGE 65, 116."],
    ["BGHZ 65, 1."],
    [
        "BGH, Urt. v. 14.3.2006 – VI ZR 412/04.",
        "BGH, Urteil vom 14. März 2006, VI ZR 412/04, Rn. 3.",
    ],
    ["BGH, Urt. v. 14.3.2006 – VI ZR 413/04."],
    ["Human Rights Act 1998, s 3(1).", "Human Rights Act 1998, sch 1, pt 2."],
    ["Finance Act 2004."],
    ["Finance Act 2005."],
    ["Finance (No 2) Act 2005."],
    ["§ 823 Abs. 1 BGB.", "§ 242 BGB."],
    ["§ 242 StGB."],
    ["17 U.S.C. § 107 (2018).", "17 U.S.C. § 107(2)."],
    ["18 U.S.C. § 107 (2018)."],
    [
        "Regulation (EU) 2016/679 (General Data Protection Regulation).",
        "Regulation 2016/679, art 5.",
    ],
    ["Directive (EU) 2016/679."],
    ["Regulation (EU) 2016/680."],
    ["A. Corrie, “Valve seat,” U.S. Patent 7,412,905, 2008.", "US Patent 7 412 905 B2, 2008."],
    ["A. Corrie, “Valve seat,” U.S. Patent 7,412,906, 2008."],
    ["ISO 9001:2015, Quality management systems.", "ISO 9001:2015."],
    ["ISO 9001:2008, Quality management systems."],
]


@pytest.mark.parametrize("step", [1, -1])
def test_cluster_works_groups_citations_by_identifier(step):
    texts = [text for group in GROUPS for text in group][::step]
    works = [
        reference.work for reference in ExtractionPipeline.load_model().parse_references(texts)
    ]
    clusters = {}
    for text, root in zip(texts, cluster_works(works, texts), strict=True):
        clusters.setdefault(root, set()).add(text)
    assert set(map(frozenset, clusters.values())) == set(map(frozenset, GROUPS))
