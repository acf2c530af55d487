// SPDX-License-Identifier: GPL-2.0-only
for (let k = 0; k < 60; k++) {
  const f = new Function(`return function gen${k}(n){let s=${k};for(let i=0;i<n;i++)s=(s+i*${k+3})%1000003;return s}`)();
  for (let i = 0; i < 200; i++) f(20000);
  gc();
}
