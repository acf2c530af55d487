# SPDX-License-Identifier: GPL-2.0-only
fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
function loop(n)
    s = 0
    for i in 1:n
        s = (s + i * i) % 1000003
    end
    s
end
function main(k)
    t = 0
    for _ in 1:2000; t += fib(k + (t & 1)) + loop(100000 + (t & 1)); end
    println(t)
end
main(24)
