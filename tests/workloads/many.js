// SPDX-License-Identifier: GPL-2.0-only
// Compiles N functions, then spends its time on them with a long-tailed distribution, as a large application does.
'use strict';
const vm = require('vm');
const count = Number(process.argv[2] || 2000);
const seconds = Number(process.argv[3] || 2);
const functions = [];
for (let i = 0; i < count; i++) {
  const source = `(function work${i}(n) {\n  let sum = ${i};\n  for (let k = 0; k < n; k++)\n    sum = (sum * 31 + k) % ${1000003 + i};\n  return sum;\n})`;
  const f = vm.runInThisContext(source, { filename: `module${i >> 6}.js`, lineOffset: (i & 63) * 8 });
  f(1);
  functions.push(f);
}
let seed = 1, total = 0;
const end = Date.now() + seconds * 1000;
while (Date.now() < end) {
  for (let j = 0; j < 200; j++) {
    seed = (seed * 48271) % 2147483647;
    total += functions[Math.floor(count ** (seed / 2147483647)) - 1](300);
  }
}
if (Number.isNaN(total)) process.exit(1);
