from datetime import UTC, datetime

import pytest

from graph.transfer.formats.context import FormatError
from tests.graph.transfer.formats.files import read


def test_a_sheet_as_a_german_excel_saves_it():
    sheet = (
        "Kontakte 2024;;;;\r\n;;;;\r\nNAME;Entity Type;Notes;Importance;Tags\r\n"
        'Jürgen Größ;person;"Zahlt 5 €; bar";7,5;Kunde, VIP\r\n;;;;\r\nÉlodie;person;;0;\r\n'
    )
    graph = read(sheet.encode("cp1252"))

    assert graph.names == ["Jürgen Größ", "Élodie"]
    first = graph.entities[0]
    assert (first.observations, first.importance, first.tags) == (["Zahlt 5 €; bar"], 7.5, ["kunde", "vip"])
    assert graph["Élodie"].importance == 0
    assert any("Kontakte 2024" in warning for warning in graph.warnings)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Zoë Åkerbrünn", "São João", "L’Haÿ"]),
        ("cp1252", ["Müller"]),
        ("cp1252", ["José Muñoz", "François Lefèvre", "Conceição"]),
        ("cp1250", ["Jiří Dvořák", "Řehoř Čapek", "Plzeň"]),
        ("cp1250", ["Łukasz Wałęsa", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Иван Петров"]),
        ("cp932", ["東京"]),
        ("mac-roman", ["Jürgen Größ", "José Muñoz", "Élodie"]),
        ("utf-8", ["°C ±5 µm ½"]),
        ("cp1251", ["Иван Петров работает в отделе продаж", "Анна живёт в Москве и пишет отчёты"]),
        ("cp932", ["東京", "山田太郎", "営業部で働いています"]),
        ("gbk", ["北京", "张伟", "在销售部门工作"]),
        ("utf-16", ["東京", "Zoë"]),
        ("utf-16-le", ["Zoë", "Bob"]),
        ("utf-8-sig", ["東京", "Zoë"]),
    ],
)
def test_encodings_are_recognised(encoding, names):
    sheet = "name\ttype\r\n" + "".join(f"{name}\tthing\r\n" for name in names)
    assert read(sheet.encode(encoding)).names == names


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_plain_letters_give_no_warning(encoding):
    assert read("name\nAda\n".encode(encoding)).warnings == []


@pytest.mark.parametrize("shift", range(3))
def test_utf8_is_recognised_wherever_the_sample_ends(shift):
    sheet = f"name,notes\né{'x' * shift},{'東京' * 6000}\nZoë,{'東京' * 6000}\n"
    assert read(sheet.encode()).names[1] == "Zoë"


def test_a_guessed_code_page_is_named_in_a_warning():
    [warning] = read("name\nJiří Dvořák\n".encode("cp1250")).warnings
    assert "was read as cp1250" in warning


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_after_the_first_megabyte_are_read(encoding):
    sheet = "name,notes\n" + f"Ann,{'works in sales ' * 1000}\n" * 80 + "Jürgen Größ,zahlt bar\n"
    assert read(sheet.encode(encoding)).names == ["Ann", "Jürgen Größ"]


def test_an_encoding_can_be_stated():
    assert read("name\nDvořák".encode("cp1250"), encoding="windows-1250").names == ["Dvořák"]
    with pytest.raises(FormatError, match="unknown"):
        read("name\nA", encoding="zlib")


@pytest.mark.parametrize(
    "sheet",
    [
        "From,To,Relation Type\nA,B,knows",
        "sep=;\nsource;type;target\nA;knows;B",
        '#TYPE System.Management.Automation.PSCustomObject\n"Subject","Predicate","Object"\n"A","knows","B"',
        "Source,Target,Type,Id,Label,Weight\nA,B,Directed,0,knows,1",
        ":START_ID,:END_ID,:TYPE,since:int\nA,B,knows,1999",
        "~id,~from,~to,~label\n7,A,B,knows",
        'from, to, type\r"A", "B", knows\r',
    ],
)
def test_tables_of_relations(sheet):
    assert read(sheet).triples == [("A", "knows", "B")]


def test_neo4j_writes_nodes_and_relationships_in_one_table():
    graph = read(
        '"_id","_labels","born","name","_start","_end","_type"\n'
        '"0",":Person","1964","Ada",,,\n"1",":Person:Actor","","Ada",,,\n,,,,"0","1","KNOWS"\n'
    )
    assert [(e.name, e.type) for e in graph.entities] == [("Ada (0)", "Person"), ("Ada (1)", "Person")]
    assert graph.triples == [("Ada (0)", "KNOWS", "Ada (1)")]


def test_a_name_beside_from_and_to_is_an_entity_with_a_period():
    assert read("name,from,to\nAda,2019,2021")["Ada"].metadata == {"from": "2019", "to": "2021"}


def test_a_code_fence_around_a_sheet_is_no_entity():
    assert read("```csv\nname,type\nAda,person\n```\n").names == ["Ada"]


def test_two_tables_in_one_sheet():
    graph = read("name,type,\nA,t,\n,,\nfrom,to,type\nA,B,knows")
    assert (graph.names, graph.triples) == (["A"], [("A", "knows", "B")])


def test_memoryjs_cells_mean_exactly_what_they_hold():
    graph = read(
        "# ENTITIES\nname,entityType,observations,createdAt,lastModified,tags,importance\n"
        '#1,t,\'=1+1;  two ; a\rb,,,"a,b",\n\'tis,t,"x\n# RELATIONS\ny",,,,\n'
    )
    assert (graph["#1"].observations, graph["#1"].tags) == (["=1+1", " two ", "a\rb"], ["a", "b"])
    assert graph["'tis"].observations == ["x\n# RELATIONS\ny"]


def test_the_order_of_day_and_month_is_never_guessed():
    sheet = "from,to,valid from\nA,B,01/02/2024\n"
    with pytest.raises(FormatError, match=r"Line 2: .*day first or month first"):
        read(sheet)
    assert read(sheet + "A,C,13/02/2024").relations[0].valid_from == datetime(2024, 2, 1, tzinfo=UTC)
    assert read(sheet + "A,C,02/13/2024").relations[0].valid_from == datetime(2024, 1, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("name,type\nA,t\n,t\n", "Line 3: This entity has no name"),
        ('name,type\n"A\nB",t\nC,t,extra\n', "Line 4: This row has 3 cells"),
        ('name,type\nA,t\n"B,t\nC,t\n', "Line 3: A quote"),
        ('name,type\n"B,t\nC,t\n"D",t\n', "Line 2: A quote"),
        ("from,to\nA,B\nA,\n", "Line 3: This relation has no target"),
    ],
)
def test_a_broken_row_is_named(sheet, message):
    with pytest.raises(FormatError, match=message):
        read(sheet)
