// Works a canonical expression out from recorded dice, by the rules in docs/dice.md. Values are exact fractions.

const MAX_DRAWS = 101;
const whole = (n) => [BigInt(n), 1n];
const add = ([a, b], [c, d]) => [a * d + c * b, b * d];
const minus = ([a, b]) => [-a, b];
const times = ([a, b], [c, d]) => (d < 0n ? [-a * c, -b * d] : [a * c, b * d]);
const order = (x, y) => Number(add(x, minus(y))[0]);
const floor = ([a, b]) => whole(a / b - (a % b < 0n ? 1n : 0n));
const FUNCTIONS = {
  "": ([x]) => x,
  floor: ([x]) => floor(x),
  ceil: ([x]) => minus(floor(minus(x))),
  round: ([x]) => floor(add(x, [1n, 2n])),
  abs: ([x]) => (x[0] < 0n ? minus(x) : x),
  min: (list) => list.sort(order)[0],
  max: (list) => list.sort(order).at(-1),
};
const point = (sign, n) => (face) => (sign === ">=" ? face >= +n : sign === "<=" ? face <= +n : face === +n);

/** Answers the total and the value of every die on show, or null unless the expression uses exactly these draws. */
export function evaluate(expression, draws) {
  const shown = [];
  let rest = expression;
  let drawn = 0;

  function take(pattern) {
    const found = rest.match(pattern);
    if (found) rest = rest.slice(found[0].length);
    return found;
  }

  function select(values) {
    for (let found; (found = take(/^([kd])([hl])(\d+)/)); ) {
      const cut = found[1] === "k" ? Math.max(values.length - found[3], 0) : +found[3];
      const lowest = (found[1] === "k") === (found[2] === "h");
      values = values.sort((x, y) => (lowest ? order(x, y) : order(y, x))).slice(cut);
    }
    return values;
  }

  function dice(count, size) {
    const [sides, shift] = size === "F" ? [3, 2] : [+size, 0];
    const draw = () => {
      if (draws[drawn]?.[0] !== sides) throw new RangeError();
      return draws[drawn++][1] - shift;
    };
    const rerolls = { ro: [], rr: [] };
    for (let found; (found = take(/^(r[or])([<>]?=)(-?\d+)/)); ) rerolls[found[1]].push(point(found[2], found[3]));
    const [, clamp, limit] = take(/^(min|max)(-?\d+)/) ?? [];
    const counting = () => take(/^([<>]?=)(-?\d+)(?:f([<>]?=)(-?\d+))?/);
    let counted = counting();
    const [, bang, sign, number = sides - shift] = take(/^(!!|!p|!|xo)(?:([<>]?=)?((?<==)-?\d+|\d+))?/) ?? [];
    const pool = [];
    while (count--) {
      const chain = [draw()];
      let once = true;
      while (chain.length < (bang === "xo" ? 2 : MAX_DRAWS)) {
        const matches = (test) => test(chain.at(-1));
        if (bang ? !matches(point(sign, number)) : !rerolls.rr.some(matches)) {
          if (!once || !rerolls.ro.some(matches)) break;
          once = false;
        }
        chain.push(draw());
      }
      if (bang === "!!") pool.push(chain.reduce((a, b) => a + b));
      else if (bang) pool.push(...chain.map((face, n) => face - (bang === "!p" && n > 0)));
      else pool.push(clamp ? Math[clamp === "min" ? "max" : "min"](chain.pop(), limit) : chain.pop());
      if (!bang) shown.push(...chain);
    }
    for (const value of pool) shown.push(value);
    const kept = select(pool.map(whole));
    counted ??= counting();
    if (!counted) return kept.reduce(add, whole(0));
    const [hit, miss] = [point(counted[1], counted[2]), point(counted[3], counted[4])];
    return whole(kept.reduce((score, [face]) => score + (hit(Number(face)) ? 1 : -miss(Number(face))), 0));
  }

  function list() {
    const values = [sum()];
    while (take(/^,/)) values.push(sum());
    if (!take(/^[)}]/)) throw new RangeError();
    return values;
  }

  function atom() {
    let found;
    if (take(/^-/)) return minus(atom());
    if ((found = take(/^(\d+)(?:d(\d+|F))?/))) return found[2] ? dice(+found[1], found[2]) : whole(found[1]);
    if (take(/^\{/)) return select(list()).reduce(add, whole(0));
    if ((found = take(/^(|floor|ceil|round|abs|min|max)\(/))) return FUNCTIONS[found[1]](list());
    throw new RangeError();
  }

  function product() {
    let value = atom();
    for (let found; (found = take(/^[*/]/)); ) value = times(value, found[0] === "*" ? atom() : [...atom()].reverse());
    return value;
  }

  function sum() {
    let value = product();
    for (let found; (found = take(/^[+-]/)); ) value = add(value, found[0] === "+" ? product() : minus(product()));
    return value;
  }

  try {
    const [over, under] = sum();
    return rest || drawn < draws.length || over % under ? null : { total: Number(over / under), shown };
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}
