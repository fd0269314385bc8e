"""Words that say little about what a prompt concerns.

A large repository shows which words are common. One with three notes cannot, so this is known beforehand.
"""

_EMPTY = """a about above actually after again against ah ahead all almost already alright also although
always am an and another any anymore anyone anything anyway are aren around as at away back basically be
because been before being below between bit both but by can cannot cant cheers continue cool could couldn
couple d definitely did didn didnt do does doesn doesnt doing don done dont down during each eg either else
enough etc even ever every everything few fine for from get gets getting go goes going gonna good got great
had has hasn have haven having he hello her here hey hi him his hmm how however i id ie if im in instead into
is isn isnt it its itself ive just kind let lets like little ll lol lot lots m many may maybe me might mine
more most much must my myself need needed needs never nice no nope nor not nothing now of off oh ok okay on
once one ones only onto or other others our ours out over own per perfect perhaps please pls pretty probably
proceed quite rather re really s same shall she should shouldn since so some somehow someone something
sometimes somewhere sorry still stuff such sure t than thank thanks that thats the their them then there
theres these they thing things think this those though through thx to too under unless until up upon us ve
very via vs wanna want wanted wants was wasn way we well were what whatever whats when whenever where whether
which while who whole whose why will with within without won wont would wouldn wow yeah yep yes yet you your
yours yourself"""

# Spanish, Portuguese, French and German, without those that are telling in English, such as `os` and `mit`.
_EMPTY_ELSEWHERE = """al como con cual cuál de del el en es esta este esto favor la las lo los más mi muy
nunca para pero por puedes que qué se siempre sin su un una y ao da das dos e em foi isso mais na não nos ou
pode sempre um uma você au aux avec c ce ces cette dans des du elle est et il j jamais je l le les mais ne
nous où pas peux pour qu qui sont sur toujours tu une vous à aber auch auf aus bei bitte dem den der die ein
eine einen für ich immer ist kannst nicht nie oder sie sind und von warum wenn werden wie wir wird zu"""

_VAGUE = """able add adjust allow amount answer app appear application apply approach area ask available avoid
bad base basic begin behave behavior behaviour best better big bigger bottom break bring broke broken bug call
came care case cause certain change check choose clear close code codebase come common complete consider
contain content copy correct count create current data day decide default delete describe detail difference
different directly display double drop early easier easy edit eight empty enable end ensure entire exact
example exist expect explain extra fact fail far feature feel figure file fill final find finish first five
fix follow form found four full function gave general give given half handle happen hard head help high hold
home hour idea implement implementation important improve include info information input inside issue item
keep know large last late later latest leave left less level letter life line list live load long look low
made main make matter mean mention method mind minute miss mode modify moment month morning move multiple name
near new newest next nine normal note notice number often old open option order output page part pass past
people person pick piece place plan point possible prefer present press previous print problem process project
proper provide put question quick quickly read ready real reason recent remember remove rename replace repo
repository request require response rest result return right row run said save saw say second section see seem
seen select send sense sent sentence set seven several short show side similar simple single six size small
solve sort sound space specific start state step stop suggest support suppose switch system take talk task
team tell ten term text third three time title today told tomorrow took tool top total tried true try turn two
understand undo update use used useful user usual value variable wait watch week went word work write written
wrong wrote year yesterday"""

EMPTY = frozenset(f"{_EMPTY} {_EMPTY_ELSEWHERE}".split())
VAGUE = frozenset(_VAGUE.split())
_PARTICLES = "的了是我你他她它们这那个一在和吗呢吧请帮给把要不有"
_ENDINGS = (("s", ""), ("es", ""), ("ed", ""), ("d", ""), ("ing", ""), ("ing", "e"), ("ly", ""), ("ies", "y"))


def is_vague(word: str) -> bool:
    """Whether the word, in lower case, could be part of any task."""
    if word in VAGUE or word.isdigit() or (len(word) == 1 and word.isascii()):
        return True
    # Chinese and Japanese come as pairs of characters, and a pair with a particle in it is seldom a word.
    if not word.isascii() and any("ぁ" <= letter <= "ゟ" or letter in _PARTICLES for letter in word):
        return True
    roots = [word.removesuffix(ending) + restored for ending, restored in _ENDINGS if word.endswith(ending)]
    return any(root in VAGUE or (root[-1:] == root[-2:-1] and root[:-1] in VAGUE) for root in roots)
