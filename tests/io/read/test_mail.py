import base64
import mailbox
from email.message import EmailMessage

import pytest
from corpus_helpers import opened, put, put_tree, read, refusal

from textcat.io import limits


def mail(subject, body, **keywords):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "sender@example.org"
    message.set_content(body, **keywords)
    return message


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "latin-1"])
def test_mail_is_its_subject_and_decoded_body(tmp_path, cte, charset):
    message = mail("Grüße aus Köln", "schöne Tage", cte=cte, charset=charset)
    message.add_alternative("<p>the same again</p>", subtype="html")
    message.add_attachment("not this", filename="notes.txt")
    assert read(put(tmp_path / "m.eml", bytes(message)))[0][2] == "Grüße aus Köln\nschöne Tage\n"


def test_html_mail_is_its_visible_text(tmp_path):
    message = mail("Hi", "<style>p{color:red}</style><p>one<br>two</p>", subtype="html")
    assert read(put(tmp_path / "m.eml", bytes(message)))[0][2].split() == ["Hi", "one", "two"]


@pytest.mark.parametrize("charset", ["", "no-such-charset", "hex"])
def test_a_wrong_charset_does_not_stop_the_run(tmp_path, charset):
    head = (
        f"Subject: Grüße\nContent-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: base64\n\n"
    )
    assert (
        read(put(tmp_path / "m.eml", head.encode() + base64.b64encode("schön".encode())))[0][2]
        == "Grüße\nschön"
    )


def test_mail_nested_past_the_limit_is_unreadable(tmp_path):
    nested = "".join(f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(5000))
    assert "deeper than 50" in refusal(put(tmp_path / "m.eml", nested + "\ncore"))


def test_an_mbox_of_many_blocks(tmp_path):
    box, bodies = (
        mailbox.mbox(tmp_path / "spam"),
        [f"{n}\nFrom here on\n" + "word word\n" * 9000 for n in range(30)],
    )
    for body in bodies:
        box.add(mail("s", body))
    box.close()
    expected = [f"s\n{body}".strip() for body in bodies]
    assert [text.strip() for *_, text in read(tmp_path / "spam")] == expected
    assert [text.strip() for *_, text in read(tmp_path, format="mail")] == expected


def test_cur_and_new_are_no_labels(tmp_path):
    files = {"ham/cur/1:2,S": bytes(mail("a", "b")), "ham/new/2": bytes(mail("c", "d")), "ham/tmp/3": "half"}
    put_tree(tmp_path, files | {"ham/dovecot-uidlist": "3 V1"})
    assert read(tmp_path) == [("ham/cur/1:2,S", ("ham",), "a\nb\n"), ("ham/new/2", ("ham",), "c\nd\n")]
    assert [labels for _, labels, _ in read(tmp_path / "ham")] == [(), ()]
    assert read(tmp_path / "ham/new") == [("2", (), "c\nd\n")]


@pytest.mark.parametrize(
    ("declared", "sent", "text"),
    [
        ("GB2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("Shift_JIS", "cp932", "髙橋①"),
        ("ISO-8859-1", "cp1252", "cœur"),
        ("us-ascii", "cp1252", "café"),
        ("big5", "cp950", "價格是一百€元謝謝"),
        ("Big5-HKSCS", "big5hkscs", "嘅"),
        ("x-gbk", "gb18030", "你好😀"),
        ("iso-8859-8-i", "iso8859-8", "שלום עולם"),
        ("Windows-31J", "cp932", "こんにちは会議"),
        ("iso-2022-kr", "iso2022_kr", "한국"),
        ("utf-7", "utf-7", "café"),
        ("ISO-8859-1", "latin-1", "café"),
    ],
)
def test_mail_sent_in_a_wider_charset_than_it_declares(tmp_path, declared, sent, text):
    mail = f"Subject: a\nContent-Type: text/plain; charset={declared}\n\n{text}".encode(sent)
    assert read(put(tmp_path / "m.eml", mail))[0][2] == f"a\n{text}"


@pytest.mark.parametrize("first", ["Return-Path: <a@b>\r\n", "From a@b Mon Jan  4 12:00:00 2027\n"])
def test_a_delivered_mail_is_mail_in_a_folder_too(tmp_path, first):
    mail = first + "Subject: hi\nContent-Transfer-Encoding: base64\n\naGVsbG8="
    put_tree(tmp_path, {"spam/1": mail, "spam/2": "From here on"})
    assert [text for *_, text in read(tmp_path)] == ["hi\nhello", "From here on"]
    assert read(tmp_path / "spam/1")[0][2] == "hi\nhello"
    assert read(tmp_path, format="document")[0][2] == mail


def text_of(tmp_path, content):
    return read(put(tmp_path / "m.eml", content))[0][2]


@pytest.mark.parametrize(
    ("declared", "body", "text"),
    [
        ("gb2312", "你好世界会议资料".encode("gbk")[:-1], "你好世界会议资\ufffd"),
        ("windows-1251", "Привет мир".encode("cp1251") + b"\x98", "Привет мир\ufffd"),
        ("iso-2022-jp", b"\x1b$B2q5D-!;qNA\x1b(B", "会議\ufffd資料"),
        ("utf-8", b"caf\xe9 " + "crème".encode(), "caf\ufffd crème"),
    ],
)
def test_only_the_bad_bytes_are_replaced(tmp_path, declared, body, text):
    assert (
        text_of(tmp_path, f"Content-Type: text/plain; charset={declared}\n\n".encode() + body) == f"\n{text}"
    )


@pytest.mark.parametrize(
    "meta",
    ['<meta charset="windows-1251">', "<META http-equiv=Content-Type content='text/html; charset=cp1251'>"],
)
def test_html_may_declare_its_own_charset(tmp_path, meta):
    page = f"\n\n<html><head>{meta}</head><body>Привет мир</body></html>"
    assert text_of(tmp_path, f"Content-Type: text/html{page}".encode("cp1251")).split() == ["Привет", "мир"]
    assert text_of(tmp_path, f"Content-Type: text/html; charset=utf-8{page}").split() == ["Привет", "мир"]


@pytest.mark.parametrize(
    ("parameters", "body", "text"),
    [
        (
            "format=flowed; delsp=yes",
            "Donaudampf \nschiff and two  \nwords",
            "Donaudampfschiff and two words",
        ),
        ('Format="Flowed"; DelSp=Yes', "> Donau \r\n> dampf \r\nnew", "> Donaudampf\nnew"),
        ("format=flowed", "two \nwords\n-- \nAnn", "two words\n-- \nAnn"),
        ("delsp=yes", "two \nlines", "two \nlines"),
    ],
)
def test_flowed_lines_are_joined(tmp_path, parameters, body, text):
    assert text_of(tmp_path, f"Content-Type: text/plain; {parameters}\n\n{body}") == f"\n{text}"


@pytest.mark.parametrize(
    "head",
    [
        "Content-Type: message/rfc822\nContent-Disposition: attachment\n\nSubject: inner",
        "Content-Type: multipart/mixed; boundary=c\nContent-Disposition: attachment\n\n--c",
        "Content-Type: text/plain; name=log.txt",
        "Content-Disposition: inline; filename=a.patch",
    ],
)
def test_attachments_are_left_out(tmp_path, head):
    content = f"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nsee this\n--b\n{head}\n\nsecret\n--b--\n"
    assert text_of(tmp_path, content).strip() == "see this"


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Привет C:\\users =?utf-8?q?caf=C3=A9?=", "Привет C:\\users café"),
        ("=?utf-8?q?caf=C3?=\n =?UTF-8?Q?=A9?= au lait", "café au lait"),
        ("Re: =?iso-8859-1*fr?b?Y2Fm6Q==?= =?koi8-r?b?zcnS?=", "Re: caféмир"),
        ("=?utf-8?b?A?= =?what", "=?utf-8?b?A?= =?what"),
    ],
)
def test_encoded_words(tmp_path, subject, text):
    assert text_of(tmp_path, f"Subject: {subject}\n\n") == text


def test_a_header_as_the_label_column(tmp_path):
    heads = [
        'X-Gmail-Labels: Inbox,"a, b",=?utf-8?q?B=C3=BCro?=',
        "x-gmail-labels: Inbox\nTeam: R&D, Europe",
        "To: b",
    ]
    mails = [f"From 1@xxx Mon Jan 04 10:00:00 +0000 2021\n{head}\n\nbody\n\n" for head in heads]
    box = put(tmp_path / "all.mbox", "".join(mails))
    folder = put_tree(tmp_path / "mails", {f"{n}.eml": mail for n, mail in enumerate(mails)})
    for path in (box, folder):
        assert opened(path, label_column="X-Gmail-Labels").labelled and not opened(path).labelled
        gmail, team = (
            [row[1] for row in read(path, label_column=name)] for name in ("X-Gmail-Labels", "team")
        )
        assert gmail == [("Inbox", "a, b", "Büro"), ("Inbox",), ()]
        assert team == [(), ("R&D, Europe",), ()]


def test_a_mail_past_the_size_limit_is_never_read_in_part(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    box = put(tmp_path / "a.mbox", "".join(f"From a 10:00\n\n{body}\n" for body in ["long\n" * 300, "short"]))
    assert "mail 1 is larger than the limit" in refusal(box)
    assert read(box, skip_unreadable=True) == [("2", (), "\nshort\n")]
