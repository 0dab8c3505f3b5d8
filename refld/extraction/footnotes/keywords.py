"""Keywords of notes in English, German, French, Italian, Spanish, Portuguese and Dutch."""

from refld.text.patterns import build_word_set

# Finite verbs, pronouns and conjunctions: frequent in sentences and rare in titles.
PROSE_WORDS = build_word_set("""
    is are was were be been has have had does did can could would should will might must which who
    whom whose that this these those where when while although because however he she it we they
    him them there not also but if than argues suggests shows writes says said provides offers
    discusses describes argued noted found wrote arguing noting discussing stating holding
    describing explaining suggesting finding showing providing observing according thank puts
    makes gives remains seems appears includes contains refers became took made came gave
    ist sind war waren wird werden wurde wurden hat haben hatte hatten kann können konnte soll
    sollte sollen muss muß müssen sei wäre lässt läßt gibt gilt findet finden zeigt bietet spricht
    schreibt betont meint geht steht liegt handelt sich dass daß weil wenn obwohl wobei wonach
    jedoch aber allerdings auch nicht er sie ich wir man diese dieser dieses diesem diesen danke
    nur noch schon bereits dazu hierzu dabei damit daher also etwa erschien verweist
    est sont était étaient fut ont avait été peut peuvent doit fait qui que qu dont où nous je elle
    ils elles cette ces ceci cela mais pas ne montre écrit souligne selon
    è sono erano fu furono ha hanno aveva può possono viene che cui dove questo questa questi
    queste anche però perché sostiene scrive afferma
    fue fueron está están han había puede pueden hay donde esta estos estas pero aunque también
    señala afirma según são foi foram não também tem zijn wordt werd heeft niet ook dat
""")
# A year after one of these is part of a sentence or of a title.
PROSE_YEAR_PREFIXES = build_word_set("""
    in since of until till from to by and or after before between during around early late year
    years the a for than circa seit von bis ab um vor nach und zwischen jahr jahre jahres jahren
    anfang mitte ende en de depuis dès vers entre et à après avant année nel del dal al tra e
    desde hasta y em año
""")
# Signals that are followed by a source, and by nothing else.
SOURCE_SIGNALS = build_word_set("see cf. vgl. siehe voir cfr. véase quoted")

UNDATED_PATTERN = (
    r"forthcoming|in press|im Druck|im Erscheinen|à paraître|en prensa|in corso di stampa"
    r"|n\. ?d\.|o\. ?J\.|s\. ?d\."
)
# Phrases that introduce the paper's own recommended citation.
CITE_AS_PATTERN = (
    r"how to cite|to cite this|cite (?:this|as)|(?:recommended|suggested) citation|citation:"
    r"|zitierweise|zitiervorschlag|empfohlene zitierung|pour citer|c[oó]mo citar|come citare"
)
# Keywords of a note about the paper or its author.
FRONT_MATTER_KEYWORD_PATTERN = (
    r"e-?mail|correspond\w+ author|received|accepted|department of|faculty of|professor|grant"
    r"|funded|supported by|grateful|creative ?commons|lecturer|ph\.d|tel|fax|postfach"
)

# Features of the note model, which must be retrained after a change.
_WORDS_BY_CLASS = {
    "opener": """
        i as this that these those there here it its she we they his her their our my both such if
        while although though because but and or yet thus hence however moreover furthermore indeed
        also similarly likewise nevertheless instead finally according following unlike only even
        again recently originally available interestingly unfortunately notably importantly
        conversely namely alternatively additionally since cited quoted reprinted adapted based
        published so als auch aber und oder doch dazu hierzu hier dort dabei damit daher dagegen
        ebenso ähnlich anders außerdem ferner zudem dies diese dieser dieses es er sie wir ich wenn
        während laut grundlegend ausführlich kritisch näher allgemein insbesondere etwa zuletzt
        bereits schon erstmals eigene quelle quellen weitere zustimmend ablehnend eingehend
        abgedruckt selon comme ce cet cette ces elle nous je mais ainsi chez come secondo così
        questo questa si según como así este esta se
    """,
    "function": """
        the a an of to for on at with from by about der die das den dem des ein eine einer eines zu
        zur zum im am auf aus bei mit nach von vom für über le la les un une du de au aux sur pour
        par il lo gli di da del della dei nel nella per su sul el los las por para con do dos em van
        het voor
    """,
    "and": "and und sowie oder bzw et ou e ed y or",
    "in": "in dans en",
    "prose": " ".join(PROSE_WORDS),
    "signal": """
        see cf cp compare accord contra vgl vergleiche siehe voir cfr vedi veda vedano vd véase
        véanse vid vide ver veja zie zob por. см ср quoted cited quoting citing qtd zit zitiert
        citato citado apud e.g
    """,
    "back": """
        ibid ibíd ibidem ibídem ib ebd ebda ebenda ivi tamże tamtéž там op ob. loc cit cyt supra
        a.a.o aao précité id idem ead eadem ders dies. указ
    """,
    "locator": """
        p. pp pp. s. ss sp. rn rz rdnr pág págs pag pagg para. paras chap ch. kap fol col. с. str
        vol bd jg nr no. n. núm n° heft h. t. aufl ff f. sq sgg passim
    """,
    "role": "ed. eds éd hrsg hg hgg dir coord org cura trans trad übers al",
    "part": """
        appendix annex table tables tab figure fig section chapter anhang tabelle abbildung abb
        abschnitt kapitel annexe tableau tabella figura tabla cuadro below above infra oben unten
    """,
    "month": """
        january february march april june july august september october november december januar
        februar märz mai juni juli oktober dezember janvier février mars avril juin juillet août
        septembre octobre novembre décembre gennaio febbraio marzo aprile maggio giugno luglio
        agosto settembre ottobre dicembre enero febrero abril mayo junio julio septiembre octubre
        noviembre diciembre jan. feb mar. apr aug sept oct nov dec
    """,
}
# A word with a period matches only that abbreviation. A later class takes precedence.
WORD_CLASSES = {word: name for name, words in _WORDS_BY_CLASS.items() for word in words.split()}
