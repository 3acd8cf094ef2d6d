// Exercises most parts of a JavaScript interpreter. The output depends on nothing but the interpreter.

function attempt(name, body) {
  try {
    print(name, body());
  } catch (error) {
    print(name, "threw", error.name, error.message, error.lineNumber);
  }
}

var state = 12345;
function random() {
  state = (Math.imul(state, 1103515245) + 12345) >>> 0;
  return state / 4294967296;
}

// Numbers
var numbers = [0, -0, 1, -1, 0.1, 1 / 3, 255.5, 1e21, 1e-7, 2147483648, -2147483649, 9007199254740993, 5e-324, NaN, Infinity];
numbers.forEach(function (x) {
  print(x, x | 0, x >>> 3, x << 31, ~x, x % 7, -x, 1 / x, x.toString(2).slice(0, 40), x.toString(36), x.toFixed(3),
        x.toExponential(5), x.toPrecision(12));
  print(["abs", "floor", "ceil", "round", "sqrt", "trunc", "sign", "clz32", "cbrt", "exp", "log", "sin", "atan"].map(
      function (name) { return Math[name](x); }));
  print(numbers.map(function (y) { return [x + y, x * y, x / y, x < y, x == y, Math.min(x, y), Math.pow(x, y)]; }));
});
print(parseInt("0x7fffffffff"), parseInt("zz", 36), parseFloat("1.25e-3px"), Number(" 12 "), Number("1e400"), +"0b101");

// Strings
var text = "The quick brown fox, \u00e9t\u00e9 \u65e5\u672c, jumps over the lazy dog";
print(text.toUpperCase(), text.toLowerCase(), text.length, text.indexOf("fox"), text.lastIndexOf("o"), text.charCodeAt(26));
print(text.split(" ").reverse().join("|"), text.substring(4, 9), text.slice(-8), "  x \n".trim(), "ab".repeat(5));
print(encodeURIComponent(text), decodeURIComponent("%E2%82%AC%20"), escape(text), "a".localeCompare("b"));
print(Duktape.enc("base64", text), Duktape.enc("hex", text), new TextDecoder().decode(Duktape.dec("base64", "aGVsbG8=")));

// Regular expressions
print(/(\w+)\s(?:b|c)(r.*?n)(?= f)/.exec(text), text.match(/[aeiou]\w/gi), text.search(/\d|z/), /^(a+)+\1$/.test("aaaaaa"));
print(text.replace(/(\w)(\w*)/g, function (all, first, rest) { return rest + first; }), "2024-02-29".replace(/(\d+)-(\d+)/, "$2/$1"));
print("a1b22c333".split(/\d+/), /[^\u0000-\u007f]+/.exec(text).index, new RegExp("^x{2,3}$", "m").test("y\nxxx"));

// JSON and other encodings
var tree = { list: [1, 2.5, null, true, "\n\"\u2028"], nested: { empty: {}, date: new Date(86400000 * 19782.25) } };
print(JSON.stringify(tree), JSON.stringify(tree, null, 2), Duktape.enc("jx", [undefined, NaN, tree]));
print(JSON.stringify(JSON.parse('{"a":[1e3,-0.5,"\\u0041"],"b":{"c":false}}', function (key, value) {
  return typeof value == "number" ? value * 2 : value;
})));
print(JSON.stringify(CBOR.decode(CBOR.encode([1, -70000, 1.5, 0.1, "text", tree.list]))));

// Errors
attempt("undefined", function () { return missing; });
attempt("null", function () { return null.field; });
attempt("syntax", function () { return eval("1 +* 2"); });
attempt("json", function () { return JSON.parse("{'a'}"); });
attempt("regexp", function () { return new RegExp("(unclosed"); });
attempt("range", function () { return (1).toFixed(200); });
attempt("cycle", function () { var loop = {}; loop.self = loop; return JSON.stringify(loop); });
attempt("frozen", function () { "use strict"; Object.freeze(tree).list = 1; });
attempt("depth", function deeper() { return 1 + deeper(); });
attempt("finally", function () { try { throw new TypeError("own"); } finally { print("unwinding"); } });

// Objects, arrays, buffers, dates and coroutines
var values = [];
for (var index = 0; index < 500; index++) values.push(Math.floor(random() * 1e6) / 8);
values.sort(function (a, b) { return a - b; });
print(values.slice(0, 5), values.splice(100, 3), values.reduce(function (sum, x) { return sum + x; }));
var table = {};
values.forEach(function (x, at) { table["k" + x] = at; if (at % 3 == 0) delete table["k" + values[at >> 1]]; });
print(Object.keys(table).length, new Proxy(table, { get: function (target, key) { return key + "!"; } }).anything);
var view = new DataView(new ArrayBuffer(16));
view.setFloat64(0, Math.PI);
view.setFloat32(9, -1.1, true);
print(view.getInt16(1), view.getUint32(9, true), view.getFloat32(0), Array.prototype.join.call(new Int8Array(view.buffer)));
print(new Date(Date.UTC(1999, 14, 31, 25, 61)).toISOString(), Date.parse("2001-09-09T01:46:40.5Z"), new Date(-1e13).getUTCDay());
var counter = new Duktape.Thread(function (step) { for (var sum = 0; ; ) step = Duktape.Thread.yield(sum += step); });
print(Duktape.Thread.resume(counter, 3), Duktape.Thread.resume(counter, 4));
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
Duktape.gc();
print(fibonacci(18), fibonacci.bind(null, 10)());
print("done");
