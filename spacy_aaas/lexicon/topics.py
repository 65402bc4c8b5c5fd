"""What words say about a topic: which argument it is by rule, and its domain."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise

from spacy_aaas.lexicon.domains import TARGET_DOMAINS, listed_domain, read_inventory
from spacy_aaas.lexicon.function_words import FUNCTION_WORDS
from spacy_aaas.lexicon.lemmas import is_known, lemma_of

_PRONOUNS = FUNCTION_WORDS | set(
    """us 's one ones other others many much most more few lot thing things myself yourself himself
    herself itself ourselves themselves something anything everything nothing someone anyone
    everyone somebody anybody everybody nobody""".split()
)
# Those who can act on purpose. What they do to a thing is said of that thing.
_AGENTS = frozenset(
    """people person man woman child citizen immigrant migrant refugee worker farmer voter leader
    teacher doctor nurse lawyer student critic reporter investor senator minister mayor president
    governor official soldier friend enemy family parent mother father boy girl player author
    director boss manager owner patient taxpayer american republican democrat government congress
    senate parliament administration agency department committee council court police army party
    union company firm bank business team nation country state""".split()
)
_AGENT_ENDING = re.compile(r"\w{3,}(ist|ician|man|woman|maker|holder)")
# People who flood, swarm or bloom are not acting on purpose: they are what is described.
_NOT_HUMAN_DOMAINS = frozenset(
    "water animal plant fire weather disaster illness monster light".split()
)
# These are what a flood floods, and not what it is made of.
_SETTINGS = frozenset({None, "nation", "society", "housing", "weather", "time"})
# These take their meaning from another noun, as in "the level of debt".
_EMPTY_NOUNS = frozenset(
    """amount area aspect case degree end extent form group kind level matter means number part
    percent period piece point portion position range series set side sort system term thousand
    hundred type use way year day month week time today""".split()
)


@lru_cache(maxsize=50_000)
def topic_role(
    pos: str, is_direct: bool, source_domain: str | None, subject: str | None, object: str | None
) -> str | None:
    """ "subject", "object", or None where the topic is a pronoun or is not there."""
    # An adverb's subject is the verb that it modifies, which is no topic.
    if pos in ("ADV", "OTHER"):
        return None
    role = "subject" if subject else "object"
    if pos == "VERB" and not is_direct and subject and object and _is_agent(subject):
        is_described = describes_people(source_domain)
        # "She drowned in debt" is about the debt, but "they flooded the city" not about the city.
        if not is_described or (_is_pronoun(subject) and target_domain(object) not in _SETTINGS):
            role = "object"
    elif pos == "NOUN" and not is_direct and object:
        role = "object"
    topic = subject if role == "subject" else object
    return None if topic is None or _is_pronoun(topic) else role


def describes_people(source_domain: str | None) -> bool:
    return source_domain in _NOT_HUMAN_DOMAINS


@lru_cache(maxsize=50_000)
def kind_of_topic(words: str) -> str:
    """ "pronoun", "empty", "agent", or else whether it is "listed" or "unlisted"."""
    if _is_pronoun(words):
        return "pronoun"
    if words.lower() in ("millions", "billions") or lemma_of(words.lower(), "NOUN") in _EMPTY_NOUNS:
        return "empty"
    return "agent" if _is_agent(words) else "listed" if target_domain(words) else "unlisted"


def target_domain(topic: str, inventory: Mapping[str, str] | None = None) -> str | None:
    """By the topic's last listed word, which in "tax burden" or "oil price" is the head.

    A listed pair, such as "social-security", counts before its second word.
    """
    return _domain_in(inventory, topic) if inventory else _shipped_domain(topic)


@lru_cache(maxsize=50_000)
def _shipped_domain(topic: str) -> str | None:
    return _domain_in(_shipped(), topic)


def _domain_in(inventory: Mapping[str, str], topic: str) -> str | None:
    words = re.findall(r"\w[\w.-]*", topic.lower())
    for before, word in reversed(list(pairwise(["", *words]))):
        pairs = (inventory.get(f"{before}-{form}") for form in (word, lemma_of(word, "NOUN")))
        if domain := next(filter(None, pairs), None) or listed_domain(inventory, word, "NOUN"):
            return domain
    # A hyphen may be a dash, as in "peace-and freedom", or join a prefix, as in "anti-inflation".
    return _domain_in(inventory, topic.replace("-", " ")) if "-" in topic else None


def mapping_of(target: str | None, source: str | None) -> str | None:
    """None where the two are the same, which maps nothing."""
    return f"{target} IS {source}".upper() if target and source and target != source else None


def _is_pronoun(words: str) -> bool:
    # "US" is a country.
    is_word = any(map(str.isalpha, words))
    return not is_word or (words != "US" and words.lower().replace("’", "'") in _PRONOUNS)


def _is_agent(words: str) -> bool:
    head = words.split()[-1]
    if _is_pronoun(words):
        return head.lower() not in ("it", "this", "that", "which", "what")
    lemma = lemma_of(head.lower(), "NOUN").lower()
    is_name = head[0].isupper() and (not is_known(head.lower()) or target_domain(head) == "nation")
    return is_name or lemma in _AGENTS or _AGENT_ENDING.fullmatch(lemma) is not None


@cache
def _shipped() -> dict[str, str]:
    return read_inventory(TARGET_DOMAINS)
