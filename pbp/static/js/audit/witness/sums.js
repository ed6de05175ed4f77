// Works a canonical expression out from recorded dice, by the rules in docs/dice.md. Values are exact fractions.

const MAX_DRAWS = 101;
const COUNTING = /^([<>]?=)(-?\d+)(?:f([<>]?=)(-?\d+))?/;

// A fraction is `[numerator, denominator]`, in BigInts, and the denominator is never negative.
const whole = (n) => [BigInt(n), 1n];
const add = ([a, b], [c, d]) => [a * d + c * b, b * d];
const negate = ([a, b]) => [-a, b];
const multiply = ([a, b], [c, d]) => [a * c, b * d];
const invert = ([a, b]) => (a < 0n ? [-b, -a] : [b, a]);
const ascending = (x, y) => Number(add(x, negate(y))[0]);
const descending = (x, y) => ascending(y, x);
const floor = ([a, b]) => whole(a % b < 0n ? a / b - 1n : a / b);
const total = (values) => values.reduce(add, whole(0));
const FUNCTIONS = {
  "": ([x]) => x,
  floor: ([x]) => floor(x),
  ceil: ([x]) => negate(floor(negate(x))),
  round: ([x]) => floor(add(x, [1n, 2n])),
  abs: ([x]) => (x[0] < 0n ? negate(x) : x),
  min: (list) => list.sort(ascending)[0],
  max: (list) => list.sort(ascending).at(-1),
};

/** Returns a test of a face, such as `>=5`. */
function comparison(sign, number) {
  if (sign === ">=") return (face) => face >= Number(number);
  if (sign === "<=") return (face) => face <= Number(number);
  return (face) => face === Number(number);
}

/** Draws one die, and again for as long as it explodes or is rerolled. Returns every face. */
function drawChain(draw, { explosion, explodes, rerollAlways, rerollOnce }) {
  const chain = [draw()];
  const longest = explosion === "xo" ? 2 : MAX_DRAWS;
  let rerolledOnce = false;
  while (chain.length < longest) {
    const matches = (test) => test(chain.at(-1));
    const again = explosion ? matches(explodes) : rerollAlways.some(matches);
    if (!again) {
      if (rerolledOnce || !rerollOnce.some(matches)) break;
      rerolledOnce = true;
    }
    chain.push(draw());
  }
  return chain;
}

/** Returns the values that one die's faces add to the pool. */
function valuesOf(chain, { explosion, clamp, limit }) {
  if (explosion === "!!") return [chain.reduce((a, b) => a + b)];
  if (explosion === "!p") return chain.map((face, n) => (n > 0 ? face - 1 : face));
  if (explosion) return chain;
  if (clamp === "min") return [Math.max(chain.at(-1), limit)];
  if (clamp === "max") return [Math.min(chain.at(-1), limit)];
  return [chain.at(-1)];
}

function countSuccesses(values, [, hitSign, hitNumber, missSign, missNumber]) {
  const isHit = comparison(hitSign, hitNumber);
  const isMiss = comparison(missSign, missNumber);
  let score = 0;
  for (const [face] of values) {
    if (isHit(Number(face))) score += 1;
    else if (isMiss(Number(face))) score -= 1;
  }
  return whole(score);
}

/** Returns the total and the value of every die on show, or null unless the expression uses exactly these draws. */
export function evaluate(expression, draws) {
  const shown = [];
  let rest = expression;
  let drawn = 0;

  /** Consumes a pattern, if the rest of the expression starts with it. */
  function take(pattern) {
    const found = rest.match(pattern);
    if (found) rest = rest.slice(found[0].length);
    return found;
  }

  function* takeEach(pattern) {
    for (let found = take(pattern); found; found = take(pattern)) yield found;
  }

  function keepOrDrop(values) {
    for (const [, verb, end, number] of takeEach(/^([kd])([hl])(\d+)/)) {
      const dropped = verb === "k" ? Math.max(values.length - Number(number), 0) : Number(number);
      const dropsLowest = verb === "k" ? end === "h" : end === "l";
      values = values.sort(dropsLowest ? ascending : descending).slice(dropped);
    }
    return values;
  }

  /** Reads the rerolls, clamp, count and explosion that follow some dice. */
  function modifiers(topFace) {
    const rerollOnce = [];
    const rerollAlways = [];
    for (const [, kind, sign, number] of takeEach(/^(r[or])([<>]?=)(-?\d+)/)) {
      const tests = kind === "ro" ? rerollOnce : rerollAlways;
      tests.push(comparison(sign, number));
    }
    const [, clamp, limit] = take(/^(min|max)(-?\d+)/) ?? [];
    const counting = take(COUNTING);
    const [, explosion, sign, number = topFace] = take(/^(!!|!p|!|xo)(?:([<>]?=)?((?<==)-?\d+|\d+))?/) ?? [];
    return { rerollOnce, rerollAlways, clamp, limit, counting, explosion, explodes: comparison(sign, number) };
  }

  function dice(count, size) {
    // A Fate die is a d3 that shows -1 to 1.
    const sides = size === "F" ? 3 : Number(size);
    const shift = size === "F" ? 2 : 0;
    const draw = () => {
      const [drawnSides, face] = draws[drawn] ?? [];
      if (drawnSides !== sides) throw new RangeError();
      drawn += 1;
      return face - shift;
    };
    const rules = modifiers(sides - shift);
    const pool = [];
    for (let n = 0; n < count; n++) {
      const chain = drawChain(draw, rules);
      pool.push(...valuesOf(chain, rules));
      // The faces that were rerolled stay on show.
      if (!rules.explosion) shown.push(...chain.slice(0, -1));
    }
    for (const value of pool) shown.push(value);
    const kept = keepOrDrop(pool.map(whole));
    const counting = rules.counting ?? take(COUNTING);
    return counting ? countSuccesses(kept, counting) : total(kept);
  }

  function list() {
    const values = [sum()];
    while (take(/^,/)) values.push(sum());
    if (!take(/^[)}]/)) throw new RangeError();
    return values;
  }

  function atom() {
    if (take(/^-/)) return negate(atom());
    const [, number, size] = take(/^(\d+)(?:d(\d+|F))?/) ?? [];
    if (size) return dice(Number(number), size);
    if (number) return whole(number);
    if (take(/^\{/)) return total(keepOrDrop(list()));
    const call = take(/^(|floor|ceil|round|abs|min|max)\(/);
    if (!call) throw new RangeError();
    return FUNCTIONS[call[1]](list());
  }

  function product() {
    let value = atom();
    for (const [sign] of takeEach(/^[*/]/)) value = multiply(value, sign === "*" ? atom() : invert(atom()));
    return value;
  }

  function sum() {
    let value = product();
    for (const [sign] of takeEach(/^[+-]/)) value = add(value, sign === "+" ? product() : negate(product()));
    return value;
  }

  try {
    const [numerator, denominator] = sum();
    if (rest || drawn < draws.length || numerator % denominator) return null;
    return { total: Number(numerator / denominator), shown };
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}
