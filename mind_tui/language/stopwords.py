"""Words that say nothing about a text's subject, already folded as `tokens.fold` would.

A word that means something in English or in code (`die`, `os`, `todo`, `com`, `go`) is left off
the other languages' lists, because one set serves every language.
"""

_ENGLISH = """
a about above after again all also always am an and any are aren't as at be because been before
being below between both but by can can't cannot could couldn't did didn't do does doesn't doing
don't during each either else ever every few for from further had hadn't has hasn't have haven't
having he her here hers herself him himself his how i i'd i'll i'm i've if in into is isn't it its
itself just let may me might more most much must my myself neither never no nor not now of ok okay
on once only onto or other our ours ourselves out over own please same shall she should shouldn't
so some such than thank thanks that the their theirs them themselves then there these they they're
they've this those through to too under until up upon us very was wasn't we we'd we'll we're we've
were weren't what when where whether which while who whom whose why will with won't would wouldn't
yes yet you you'd you'll you're you've your yours yourself
"""
_ROMANCE = """
al ao aos aqui au aux avec ce ces cette che como con da dans das de del della des di dos du e el
ela ele elle em en es essa esse est esta este eu il isso isto je la las le les lo los mais mas na
nao nas ne nos nous nunca o ou para pas pero por pour qual quando que qui se sempre ser siempre sont
su sur tambem toujours um uma un una une voce vous y
"""
_GERMAN = """
aber auch auf aus bitte dass dem den der ein eine einen einer fur ich im immer ist nicht nie oder
sich sie sind und von wie wir zu zum zur
"""
_RUSSIAN = """
а без бы был была были было в во вот все всегда вы где да для до его ее если есть же за здесь и из
или их к как когда ли мне мы на надо не нет никогда но о об он она они от по пожалуиста при с со
так то только ты у уже что чтобы эта это этот я
"""
_UNSPACED = """
的 了 是 在 和 请 我 你 吗 呢 吧 我们 你们 这个 那个 什么 怎么 如何 一个 一下 可以 请问 帮我
の は が を に で と も です ます して する した てく くだ ださ さい しま この その これ それ
"""

ENGLISH = frozenset(_ENGLISH.split())
STOP_WORDS = frozenset(f"{_ENGLISH} {_ROMANCE} {_GERMAN} {_RUSSIAN} {_UNSPACED}".split())
