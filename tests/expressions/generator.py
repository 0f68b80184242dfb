"""Makes random expressions that are valid both for runy and for JavaScript."""

import re

# Each form has a type, and <type> stands for another expression. Now and then one gets the wrong type.
LEAVES = {
    "n": """0 1 2 3 -1 -2 -0 0.5 1.5 2.5 -2.5 10 255 1e21 1e-7 0.000001 123456789.125 1.005 0x1f 0b11
        0o17 .1 1_000 9007199254740993 1e308 5e-324 4294967297 NaN Infinity -Infinity vars.a
        vars.db.port Math.PI""",
    "s": r"""'' 'a' "ab" 'abcabc' 'a,b,,c' ',' '\x20a\tb\n' '10' '9' '-1.50e1px' '0x1F' '\x2012\xa0'
        '1e3' '1_0' 'Infinity' 'inf' '.' '😀' 'a😀b' '\ud83d' '\ude00' '\uffff' 'ßİΣ' '\u{1F600}' '$&$$'
        "$`$'$1" '%C3%A9' '%e' '\\"' '\0' 'length' 'host' '[1,{"a":null}]' '"x"' '-0' 'NaN' vars.name
        vars.db.host""",
    "a": "[] [1] [0,NaN,null,undefined] ['b','a'] [[]] vars.list vars.words vars.nested",
    "o": "({}) ({a:1,1:2,0:[3]}) vars.db",
    "b": "true false null undefined",
}
FORMS = {
    "n": """<n> + <n>; <n> - <n>; <n> * <n>; <n> / <n>; <n> % <n>; - <v>; + <v>
        <n> - <n> * <n> + <n> % <n>; <s>.length; <a>.length; <s>.indexOf(<s>); <s>.indexOf(<s>, <n>)
        <s>.lastIndexOf(<s>, <n>); <s>.lastIndexOf(<s>); <s>.charCodeAt(<n>); <a>.indexOf(<v>, <n>)
        <a>.lastIndexOf(<v>, <n>); <a>.lastIndexOf(<v>); <a>.findIndex(<f>); <a>.findLastIndex(<f>)
        Number(<v>); Number(); parseInt(<s>); parseInt(<s>, <n>); parseInt(<s>, 16); parseFloat(<s>)
        Math.abs(<n>); Math.ceil(<n>); Math.floor(<n>); Math.round(<n>); Math.trunc(<n>); Math.sign(<n>)
        Math.sqrt(<n>); Math.max(<n>, <n>); Math.min(<n>, <n>); Math.max(...<a>); Math.min()
        Math.pow(<n>, 2); Math.pow(-1, <n>); Math.pow(0, <n>); Math.pow(-0, <n>)
        Math.sign(Math.log(<n>))""",
    "s": """<s> + <v>; <v> + <s>; `a${<v>}\\`${<v>}$`; String(<v>); <s>.at(<n>); <s>.charAt(<n>)
        <s>[<n>]; <s>.concat(<v>, <v>); <s>.padStart(<i>, <s>); <s>.padEnd(<i>); <s>.padEnd(<i>, <s>)
        <s>.repeat(<i>); <s>.replace(<s>, <s>); <s>.replaceAll(<s>, <s>); <s>.slice(<n>)
        <s>.slice(<n>, <n>); <s>.substring(<n>, <n>); <s>.substr(<n>, <n>); <s>.toLowerCase()
        <s>.toUpperCase(); <s>.trim(); <s>.trimStart(); <s>.trimEnd(); <a>.join(); <a>.join(<s>)
        <v>.toString(); <n>.toFixed(<i>); <i>.toString(2); JSON.stringify(<v>)
        JSON.stringify(<v>, null, <v>); encodeURIComponent(<s>); decodeURIComponent(<s>)""",
    "a": """[<v>, <v>]; [...<a>, <v>,]; [...<s>]; <s>.split(<s>); <s>.split(<s>, <n>); <s>.split()
        <a>.map(<f>); <a>.filter(<f>); <a>.flatMap(<f>); <a>.flat(); <a>.flat(<n>); <a>.concat(<v>, <a>)
        <a>.slice(<n>, <n>); [...<a>].reverse(); [...<a>].sort(); <a>.toSorted(); <a>.toReversed()
        Object.keys(<v>); <a>.toSorted((x, y) => String(y).length - String(x).length)
        Object.values(<o>); Object.entries(<v>); Object.entries(<o>).map(([k, v]) => k + v)
        Array.from({length: <i>}, (_, i) => i * <n>)""",
    "o": """{a: <v>, 'b c': <v>, 1.0: <v>}; {...<v>, [<v>]: <v>}; {...<o>, ...<o>}; {vars}
        Object.fromEntries(Object.entries(<o>)); Object.fromEntries([[<v>, <v>], [<s>]])""",
    "b": """!<v>; <v> < <v>; <s> <= <s>; <n> > <n>; <v> >= <v>; <v> == <v>; <v> != <v>; <v> === <v>
        <n> !== <n>; <n> < <n> == <b>; Boolean(<v>); <s>.includes(<s>, <n>); <s>.startsWith(<s>, <n>)
        <s>.endsWith(<s>, <n>); <s>.endsWith(<s>); <a>.includes(<v>); <a>.includes(<v>, <n>)
        <a>.every(<f>); <a>.some(<f>); Array.isArray(<v>); Number.isInteger(<v>); Number.isNaN(<v>)
        Number.isFinite(<v>)""",
    "v": """<v> && <v>; <v> || <v>; <v> ?? <v>; <v> || <v> && <v> || <v>; <v> ? <v> : <v> ? <v> : <v>
        <v> + <v>; <a>[<n>]; <a>.at(<n>); <o>[<s>]; <v>?.host.length; <v>?.[0]; (<v>?.a).b
        <v>?.toString(); <a>.find(<f>); <a>.findLast(<f>); <a>.reduce((x, y) => x + y)
        <a>.reduce((x, y, i) => [x, y, i], <v>); JSON.parse(<s>); JSON.parse(JSON.stringify(<v>))""",
    "f": """x => x; (x, i) => i % 2; x => x > <v>; (x, i, all) => all[i + 1]; () => <v>; x => [x, <v>]
        Boolean; Number; String; parseInt; x => <a>.map(y => x + y)""",
    "i": "0; 1; 2; 3; 7; 20; -1",
}


def generate(random, kind="v", depth=3):
    if kind not in "fi" and (
        random.random() < 0.08 or (kind == "v" and (not depth or random.random() < 0.8))
    ):
        kind = random.choice(list(LEAVES))
    if kind in LEAVES and (not depth or random.random() < 0.15):
        return f"({random.choice(LEAVES[kind].split())})"
    form = random.choice(re.split(r"; |\n +", FORMS[kind]))
    text = re.sub(r"<(\w)>", lambda slot: generate(random, slot[1], max(depth - 1, 0)), form)
    return text if kind == "f" else f"({text})"
