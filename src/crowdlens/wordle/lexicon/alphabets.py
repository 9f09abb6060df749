"""The supported languages, their alphabets and word normalization."""

import unicodedata
from dataclasses import dataclass

from crowdlens.core.errors import get_choice

LATIN = "abcdefghijklmnopqrstuvwxyz"
CYRILLIC = "абвгдежзиклмнопрстуфхцчш"
VOWELS = "aeiouäåæöøõőüűăâîąęóıаеиоуыэюяіїєъαεηιουω"  # noqa: RUF001


@dataclass(frozen=True)
class Language:
    """A language's English name, and the letters that its game distinguishes."""

    name: str
    letters: str = LATIN


LANGUAGES = {
    "bg": Language("Bulgarian", CYRILLIC + "йщъьюя"),
    "ca": Language("Catalan", LATIN + "ç"),
    "cs": Language("Czech", LATIN + "čřšž"),
    "da": Language("Danish", LATIN + "æøå"),
    "de": Language("German", LATIN + "äöü"),
    "el": Language("Greek", "αβγδεζηθικλμνξοπρστυφχψω"),
    "en": Language("English"),
    "es": Language("Spanish", LATIN + "ñ"),
    "fi": Language("Finnish", LATIN + "åäö"),
    "fil": Language("Filipino", LATIN + "ñ"),
    "fr": Language("French"),
    "hu": Language("Hungarian", LATIN + "öőüű"),
    "id": Language("Indonesian"),
    "is": Language("Icelandic", LATIN + "áðéíóúýþæö"),
    "it": Language("Italian"),
    "lt": Language("Lithuanian", LATIN + "ąčęėįšųūž"),
    "lv": Language("Latvian", LATIN + "āčēģīķļņšūž"),
    "mk": Language("Macedonian", CYRILLIC + "ѓѕјљњќџ"),
    "ms": Language("Malay"),
    "nb": Language("Norwegian", LATIN + "æøå"),
    "nl": Language("Dutch"),
    "pl": Language("Polish", LATIN + "ąćęłńóśźż"),
    "pt": Language("Portuguese"),
    "ro": Language("Romanian", LATIN + "ăâîșț"),
    "ru": Language("Russian", CYRILLIC + "йщъыьэюя"),
    "sh": Language("Serbo-Croatian", LATIN + "čćđšž"),
    "sk": Language("Slovak", LATIN + "äčôšž"),
    "sl": Language("Slovene", LATIN + "čšž"),
    "sv": Language("Swedish", LATIN + "åäö"),
    "tr": Language("Turkish", LATIN + "çğıöşü"),
    "uk": Language("Ukrainian", CYRILLIC + "ґєіїйщьюя"),
    "vi": Language("Vietnamese", LATIN + "ăâđêôơư"),
    "ar": Language("Arabic", "ءابةتثجحخدذرزسشصضطظعغفقكلمنهوىي"),
    "fa": Language("Persian", "ءابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی"),
    "he": Language("Hebrew", "אבגדהוזחטיכלמנסעפצקרשת"),
}

# Letter variants that Unicode decomposition does not map to their base letters.
_VARIANTS = {"œ": "oe", "æ": "ae", "ş": "ș", "ţ": "ț", **dict(zip("ךםןףץ", "כמנפצ", strict=True))}


def get_language(code: str) -> Language:
    """Return the language with the ISO 639 ``code``, or raise ``InputError``."""
    return get_choice("language", code, LANGUAGES)


def normalize_word(word: str, language: str = "en") -> str:
    """Return ``word`` in the alphabet of ``language``.

    Case is folded, so ß becomes ss. Diacritics are removed, except from the letters of that
    alphabet. Non-letters are kept, for the caller to validate.

    >>> normalize_word(" Naïve"), normalize_word("CAÑÓN", "es")
    ('naive', 'cañon')
    >>> normalize_word("Größe", "de")
    'grösse'
    """
    letters = get_language(language).letters
    word = word.strip()
    if language == "tr":
        word = unicodedata.normalize("NFC", word).replace("I", "ı")  # noqa: RUF001
    if word.isascii():
        return word.lower()
    folded = unicodedata.normalize("NFKC", word.casefold())
    return "".join(_normalize_letter(char, letters) for char in folded)


def _normalize_letter(char: str, letters: str) -> str:
    if char in letters:
        return char
    parts = unicodedata.normalize("NFD", char)
    composed = (unicodedata.normalize("NFC", parts[0] + mark) for mark in parts[1:])
    base = _VARIANTS.get(char) or "".join(p for p in parts if not unicodedata.combining(p))
    return next((letter for letter in composed if letter in letters), base)
