"""What kind of thing a message is: a yes, a question, thanks. These are lists of plain English."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from confiqure.reader.words import STOP_WORDS, fold, vocabulary, words

YES = (
    "yes|yess+|y|ya|yah|ye|yea|yeah|yeh|yep|yup|aye|sure|sure thing|ok|okay|k|kk|true|on|1|enabled?|correct"
    "|right|absolutely|definitely|certainly|of course|obviously|indeed|affirmative|alright|all right|fine"
    "|agreed?|i agree|i accept|accept|confirm|confirmed|do it|please do|go ahead|go for it|why not"
    "|sounds good|exactly|thats right|thats correct|thats it|thats fine|i do|we do|totally|for sure|you bet"
    "|lets do it|perfect|(?:turn|switch) (?:it|that|them) on|enable (?:it|that|them)|i guess so|i think so"
)
NO = (
    "no+|n|nah+|naw|nope|nay|never|false|off|0|disabled?|negative|no way|not really|no need|not at all|wrong"
    "|(?:absolutely|definitely|certainly|of course|rather|id rather|better) not|dont|do not|i dont|we dont"
    "|thats wrong|incorrect|decline|i decline|(?:turn|switch) (?:it|that|them) off|disable (?:it|that|them)"
    "|i dont think so"
)
POLITE = "please|pls|plz|thanks|thank you|thx|ty|cheers|oh|ah|um+|uh+|hm+|well|actually|lol"
THANKS = re.compile(
    "(?:(?:thanks|thank you|thx|ty|cheers|ok|okay|k|great|cool|nice|perfect|good|awesome|lovely|got it"
    "|alright|fine|wonderful|fantastic|brilliant|excellent|noted|understood|so much|very much|a lot|a bunch"
    "|many|again|(?:that |it |this )?(?:sounds|looks|seems|is|will be|would be)(?= (?:good|great|fine"
    "|perfect))|thats(?= .)|(?:that|it) works|(?:to|for) me|(?:i )?(?:really )?appreciate (?:it|that"
    "|your help|the help)|for (?:all )?(?:(?:your|the) (?:help|assistance)|helping|that|everything)|bye"
    "|goodbye) )+"
)
ENOUGH = re.compile(
    r"\b(?:(?:no|nope|yes|yeah|yep) )?(?:(?:thats|that is|that will be|thatll be|that would be) (?:all|it"
    r"|everything)(?: (?:that )?i need(?:ed)?)?(?: (?:for )?(?:now|today))?|nothing else|im (?:good|done"
    r"|all set))\b|^(?:no|nope) (?=thank)"
)
ASKING = re.compile(
    r"(?:(?:and|but|so|ok|okay|also|wait|hm+|um+|sorry|hey|hi) )*"
    r"(?:whats?|why|hows?|which|whos?|wheres?|whens?|is|isnt|are|arent|does|doesnt|did|do (?:i|we|you|they)"
    r"|(?:can|could|will|would|should|shall|was|were|has|have|am) (?:i|we|it|they|that|this|the|there|my)"
    r"|explain|tell me|(?:can|could) you (?:tell|explain|remind|show))\b"
)
ABOUT = re.compile(
    r"(?:(?:can|could) you )?"
    r"(?:tell me (?:more )?about|explain|whats|what (?:is|are|does)|how (?:does|much is))\b"
)
TOO = re.compile(r"(?:is|s|was|seems|sounds) (?:way |far |a bit )?too\b")
REQUEST = re.compile(r"\b(?:(?:can|could|would|will) (?:you|u|we|i)|how about|what about|lets)\b")
UNSURE = re.compile(
    r"\b(?:(?:dont|do not|didnt) (?:know|remember|care|mind|understand|have|get)|dunno|idk|no (?:idea|clue)"
    r"|not (?:sure|yet|now|certain|decided)|unsure|undecided|later|tbd|tbc|never ?mind|nvm|hold on|hang on"
    r"|(?:one|just a) (?:sec|second|moment|minute)$|let me|skip|pass$|whatever|no preference"
    r"|you (?:pick|choose|decide)|up to you|forgot|leave it|as is|wait$|huh|n a$|hm+$|u+[mh]+$|er+m?$|brb"
    r"|lol$|idc$|ugh$|meh$|help$|hello$|hi$|hey$|cancel$|stop$|back$|same$|nothing$|none$|anything$|any$"
    r"|maybe$|unknown$|sorry$|next$|default$|no matter|doesnt matter)"
)
FORBIDDING = re.compile(
    r"\b(?:dont|do not|never|not to|no need to|didnt) (?:set|change|switch|touch|update|alter|turn)\b"
)
NEGATIONS = vocabulary(
    """no not never dont doesnt didnt cant cannot wont shouldnt isnt arent without none nothing nobody neither
    nor non nah nope"""
)
TURNING_OFF = NEGATIONS | vocabulary(
    """off stop disable disabled skip hide hidden block blocked ignore suppress mute muted pause paused
    exclude exempt prevent deny forbid ban bypass omit waive remove drop kill quit disallow silence silent
    reject refuse scrap ditch cancel delete deactivate suspend lock locked restrict opt"""
)
HEDGES = vocabulary(
    """if might maybe would wonder wondering thinking considering suppose whether was were used had last
    yesterday ago heard said says told eventually someday friend friends wife wifes husband brother
    sister mate coworker colleague neighbour neighbor competitor competitors old previous another other"""
)
FOREIGN_WORDS = vocabulary(
    """nicht kein keine keinen bitte ich und ist das der den dem ein eine auf aus mit fur nein mehr wir
    sind oder auch nur uhr tage quiero por favor los las una que para con sin mas pero nunca gracias
    dias el del es pas ne je les des une est pour avec sans merci veux nous vous sur du jours nao quero
    uma obrigado voce meu minha sem voglio il che della grazie sono niet geen het een ik van graag voor
    uit naar inte och jag ikke nie jest prosze sie tidak saya istemiyorum lutfen"""
)
SHARED_WORDS = vocabulary("a in an me so do as was will am on i is we of")
"""English, but words of other languages too."""
RETRACTIONS = vocabulary("sorry actually wait meant mean oops rather instead typo scratch correction no nah")


def phrase(text: str) -> str:
    return " ".join(words(text))


def yes_or_no(text: str) -> bool | None:
    """True or False if the whole text is a yes or a no, else None."""
    if len(text) > 80 or "?" in text:
        return None
    said = phrase(text.replace("👍", " yes ").replace("👎", " no ").replace("✅", " yes ").replace("’", "'"))
    if re.fullmatch(r"[-+.,\d\s]+", text) and text.strip() not in ("0", "1"):
        return None
    for answer, pattern in ((False, NO), (True, YES)):
        if re.fullmatch(rf"(?:(?:{POLITE}) )*(?:{pattern})(?: (?:{pattern}|{POLITE})){{0,4}}", said):
            return answer
    return None


def leading_yes_or_no(text: str) -> bool | None:
    """How a longer message opens, as in "nah, we don't need that"."""
    opening = words(text)[:3]
    answers = (
        yes_or_no(" ".join(opening[:size])) for size in (3, 2, 1) if not "".join(opening[:1]).isdigit()
    )
    return next((answer for answer in answers if answer is not None), None)


def is_thanks(text: str) -> bool:
    """Or another remark that needs no answer, such as "that's all for now"."""
    rest = phrase(ENOUGH.sub("ok ", phrase(text[:100])))
    return len(text) < 100 and "?" not in text and bool(THANKS.fullmatch(rest + " "))


def is_question(text: str) -> bool:
    """A request in the form of a question, such as "can you turn it off?", is not one."""
    said = phrase(text)
    if ASKING.match(said):
        return not REQUEST.match(said) or bool(re.search(r"\b(tell|explain|remind|show)\b", said))
    return bool(re.search(r"\?(?!\w)", text)) and not REQUEST.search(said)


def questions_in(text: str) -> Iterator[tuple[int, int]]:
    """Where the sentences that want an answer start and end."""
    breaks = re.finditer(
        r"(?<=[.!?;])\s+|,? (?=(?:and |but |also )(?:what|why|how|is|does)\b)|, (?=wh|how)", text
    )
    cuts = [0, *(match.end() for match in breaks), len(text)]
    return ((start, end) for start, end in pairwise(cuts) if is_question(text[start:end]))


def asks_for_facts(text: str) -> bool:
    """As in "tell me about pro" and "what is pro", but not "what about pro?"."""
    return bool(ABOUT.match(phrase(text)))


def is_spoken_against(text: str, start: int, end: int) -> bool:
    """Whether the value there is turned down: "not pro", "anything but pro", "pro is too dear"."""
    before, after = phrase(text[max(0, start - 30) : start]), phrase(text[end : end + 30])
    return bool(re.search(r"\b(?:not|anything (?:but|except))$", before) or TOO.match(after))


def forbids_a_change(text: str) -> bool:
    return bool(FORBIDDING.search(phrase(text)))


def is_unsure(text: str) -> bool:
    return bool(UNSURE.search(phrase(text)))


def is_foreign(text: str) -> bool:
    """Mostly in another script, or with more of another language's small words than of English's."""
    letters = [c for c in fold(text) if c.isalpha()]
    said = words(re.sub(r"\S*[@/_]\S*|\w\.\w+|(?<=\w )[A-Z][a-z]+|\b[A-Z][a-z]+(?= [A-Z])", " ", text))
    foreign = sum(word in FOREIGN_WORDS for word in said)
    english = sum(word in STOP_WORDS and word not in SHARED_WORDS for word in said)
    return sum(not c.isascii() for c in letters) > len(letters) / 2 or foreign > english
