import random
from datetime import date, timedelta

import pytest

from refld.inputs.rights import classify_rights

TODAY = date(2030, 6, 15)


def get_access(value, key="rights"):
    return classify_rights({key: [value]}, TODAY).access


def split_cases(text):
    return [case.strip() for line in text.strip().splitlines() for case in line.split(" | ")]


CLOSED = """
On hold until 2099 | Bloqueado hasta 2099 | Available 2099 | Local access only | Abstract only
Access: Leith College only | Download disabled | Log in to view | Nicht freigegeben | VPN required
Will be made public on Jan. 5th, 2099 | Consultable uniquement sur place
Access requires a university account | Embargoed until 2001; extended until 2099
Thesis embargoed | Restricted until 2099-01-01 | Access to this thesis is restricted | Private
Restricted to current students and staff | Restricted (campus) | Full text restricted
Closed until 2099 | info:eu-repo/semantics/closedAccess | RESTRICTEDACCESS | restricted_access
http://purl.org/coar/access_right/c_14cb | http://purl.org/coar/access_right/c_f1cf
Not open access | Not publicly available | Available to university users only | Campus use only
Use is restricted to members of the college | Restricted due to copyright | Limited access
Available from 1 March 2031 | Open access after 2031 | Not available until further notice
Embargoed from 2001-01-01 | Restricted since 2001 | Embargoed thesis, © 2020 | Embargo: 24 months
Embargoed until 2010, then restricted to campus | Not available, embargoed | No access
CC BY 4.0. Embargoed until Jan. 5, 2031 | All rights reserved. Access restricted.
Embargoed until the embargo has expired | Embargoed until 06/07/2030 | Embargo until 10000-01-01
No embargo; campus only | Embargo: no end date | Embargo of 24 months, 2030-01-01
Thesis restricted, use the request button | Restricted to Leith College use | Hidden
Available only within the university | Not for public release | Accesso solo da rete interna
Zugriff nur im Hochschulnetz | Gesperrt bis 31.12.2030 | Sperrfrist | Nicht frei zugänglich
Accès réservé | Sous embargo jusqu'au 1er août 2030 | Thèse confidentielle | Acceso restringido
Acesso embargado | Accesso riservato | Beperkte toegang | Begränsad åtkomst | Klausulert
Pääsy rajoitettu | Dostęp ograniczony | Omezený přístup | ERİŞİME KAPALI | Akses terbatas
Доступ ограничен | Закрытый доступ | 非公開 | 学内限定 | 限制访问 | 비공개 | 2031年4月1日以降公開
"""
PUBLIC = """
info:eu-repo/semantics/openAccess | http://purl.org/coar/access_right/c_abf2 | Open
Not restricted | No access restrictions
Unrestricted access | Open access, no embargo | Open access but commercial use is restricted
Embargoed until 2001-01-01 | Restricted until 1 May 2030 | Embargo lifted | Embargo: 2020-01-01
Gesperrt bis zum 1. März 2020 | Embargado hasta el 3 de mayo de 2030 | 2020年3月31日まで非公開
Embargoed from 2001-01-01 to 2002-01-01
Free to read | Access: open
Acesso Aberto | Открытый доступ | Açık erişim | オープンアクセス | Sin restricciones
Open access under a Creative Commons licence, which permits unrestricted use. ISSN 2045-2322
"""
UNKNOWN = """
Copyright expires 2099 | Licence valid until 2099-01-01 | Only available as PDF
CC-BY-NC 4.0 | https://creativecommons.org/licenses/by/4.0/
All rights reserved | Alle Rechte vorbehalten | Tous droits réservés | Tutti i diritti riservati
Todos los derechos reservados | Wszelkie prawa zastrzeżone | Все права защищены | 版权所有
No embargo | Not under embargo | Embargo: none | Kein Embargo | Pas d'embargo | Ambargo yok
Commercial use is restricted | Restricted to non-commercial use | Not available for commercial use
Users may print one copy for private study only | Copyright restrictions may apply
© 2020 Quay Press Limited | Copyright expires 2099 | http://example.org/handle/1721.1/7582
Rights including but not limited to those of translation remain with the author
Use, reproduction, and distribution are restricted | Use is restricted to personal use
Full text available, all rights reserved | Uso comercial restringido
"""


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (statement, expected)
        for expected, text in {"closed": CLOSED, "public": PUBLIC, "unknown": UNKNOWN}.items()
        for statement in split_cases(text)
    ],
)
def test_classify_rights_interprets_statement(statement, expected):
    assert get_access(statement) == expected


FUTURE_DATES = """
January 1, 2099 | 16 June 2030 | 10000-01-01 | 31/12/2030 | 12/31/2030 | 07/06/2030 | 06/07/2030
1. Juli 2030 | 1er juillet 2030 | 1 de julio de 2030 | 1 lipca 2030 | 1. července 2030 | 01.01.99
1 Temmuz 2030 | 1 июля 2030 г. | 2030年7月1日 | 2030년 7월 1일 | 令和13年1月1日
20300701 | 01-Jul-30
2030-06-16T00:00:00Z | forever | unbefristet | ２０３１
"""
PAST_DATES = """
June 14, 2030 | 15 June 2030 | 14/06/2030 | 06/14/2030 | 01/02/2030 | 1. Mai 2030 | 1 června 2030
2030年5月1日 | 2030-05 | 2029 | 2030-06-01T10:00:00Z
"""


@pytest.mark.parametrize("key", ["date.available", "embargo.liftdate"])
@pytest.mark.parametrize("value", split_cases(FUTURE_DATES))
def test_classify_rights_closes_before_date(key, value):
    assert get_access(value, key) == "closed"


@pytest.mark.parametrize("value", split_cases(PAST_DATES))
def test_classify_rights_ends_embargo_after_date(value):
    fields = {"rights": ["embargoedAccess"], "embargo.liftdate": [value]}
    assert classify_rights(fields, TODAY).access == "public"
    assert get_access(value, "date.available") == "unknown"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"rights": ["openAccess", "restrictedAccess"]}, "closed"),
        ({"rights": ["restrictedAccess"], "embargo.liftdate": ["2001-01-01"]}, "closed"),
        ({"rights": ["embargoedAccess"], "date.available": ["2001-01-01"]}, "closed"),
        ({"embargo.terms": ["forever"], "embargo.liftdate": ["2001-01-01"]}, "closed"),
        ({"embargo.startdate": ["2001-01-01"]}, "closed"),
        ({"embargo.terms": ["see the librarian"]}, "closed"),
        ({"date": ["info:eu-repo/date/embargoEnd/2031-01-01"]}, "closed"),
        ({"date": ["info:eu-repo/date/embargoEnd/2001-01-01"]}, "public"),
        ({"description": ["Embargoed until 2099-01-01"]}, "closed"),
        ({"description": ["The oil embargo of 1973 and restricted access to ports"]}, "unknown"),
        ({"description": ["Data from 5000 patients are available"]}, "unknown"),
        ({"rights.holder": ["Closed Loop Ltd"]}, "unknown"),
        ({}, "unknown"),
    ],
)
def test_classify_rights_combines_fields(fields, expected):
    assert classify_rights(fields, TODAY).access == expected


def test_classify_rights_never_opens_before_end_date():
    generator = random.Random(1)
    formats = "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%B %d, %Y", "%d %b %Y", "%y-%m-%d"
    for _ in range(500):
        end_date = TODAY + timedelta(days=generator.randint(1, 400))
        statement = f"Embargoed until {end_date.strftime(generator.choice(formats))}"
        assert get_access(statement) == "closed", statement
