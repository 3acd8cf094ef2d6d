// Keeps the interpreter busy with arithmetic, calls, properties, arrays, strings, regexes and JSON.

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function countPrimes(limit) {
  var crossed = new Uint8Array(limit), count = 0;
  for (var i = 2; i < limit; i++) {
    if (crossed[i]) continue;
    count++;
    for (var j = 2 * i; j < limit; j += i) crossed[j] = 1;
  }
  return count;
}

function orbit(steps) {
  var body = { x: 1, y: 0, dx: 0, dy: 1 };
  for (var i = 0; i < steps; i++) {
    var pull = 0.001 / Math.pow(body.x * body.x + body.y * body.y, 1.5);
    body = { x: body.x + body.dx / 1000, y: body.y + body.dy / 1000, dx: body.dx - pull * body.x, dy: body.dy - pull * body.y };
  }
  return body.x.toFixed(6);
}

function words(count) {
  var list = [], seed = 1;
  while (list.length < count) list.push((seed = (seed * 48271) % 2147483647).toString(36));
  var text = JSON.parse(JSON.stringify(list.sort())).join(" ");
  return text.replace(/[aeiou]\d+/g, "-").split("-").length;
}

print(fibonacci(28), countPrimes(1000000), orbit(200000), words(20000));
