// SPDX-License-Identifier: GPL-2.0-only
function fib(n) {
  if (n < 2) return n;
  return fib(n - 1) + fib(n - 2);
}
function sq(x) { return x * x; }
function loop(n) {
  let s = 0;
  for (let i = 0; i < n; i++)
    s = (s + sq(i & 1023)) % 1000003;
  return s;
}
const re = /(a|b)+c\d+/;
const busy = () => process.cpuUsage().user / 1000;
const end = busy() + (+process.argv[2] || 1000);
let t = 0;
while (busy() < end) { t += fib(24) + loop(100000) + re.test('ababababababc123'); }
