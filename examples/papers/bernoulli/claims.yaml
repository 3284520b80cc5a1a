# The user's own claims and checks. Without this file, a model drafts them and they are reviewed.
# Each check's data is the source as printed. Its controls are instances whose truth is known.
claims:
  - id: row-1
    statement: For every n, the sum of k^1 from 1 to n is 1/2 n^2 + 1/2 n.
    quote: S(n^1) = 1/2 n^2 + 1/2 n
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: &row
        run: "{python} row.py {data}"
        positive: { power: 0, coefficients: { 1: "1" } }
        negatives:
          - { power: 2, coefficients: { 3: "1/3", 2: "1/2", 1: "1/7" } }
          # Right at n = 1, and so a trap for a check that only tries that.
          - { power: 2, coefficients: { 3: "1/3", 2: "1/3", 1: "1/3" } }
      data: { power: 1, coefficients: { 2: "1/2", 1: "1/2" } }

  - id: row-2
    statement: For every n, the sum of k^2 from 1 to n is 1/3 n^3 + 1/2 n^2 + 1/6 n.
    quote: S(n^2) = 1/3 n^3 + 1/2 n^2 + 1/6 n
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 2, coefficients: { 3: "1/3", 2: "1/2", 1: "1/6" } }

  - id: row-3
    statement: For every n, the sum of k^3 from 1 to n is 1/4 n^4 + 1/2 n^3 + 1/4 n^2.
    quote: S(n^3) = 1/4 n^4 + 1/2 n^3 + 1/4 n^2
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 3, coefficients: { 4: "1/4", 3: "1/2", 2: "1/4" } }

  - id: row-4
    statement: For every n, the sum of k^4 from 1 to n is 1/5 n^5 + 1/2 n^4 + 1/3 n^3 - 1/30 n.
    quote: S(n^4) = 1/5 n^5 + 1/2 n^4 + 1/3 n^3 - 1/30 n
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 4, coefficients: { 5: "1/5", 4: "1/2", 3: "1/3", 1: "-1/30" } }

  - id: row-5
    statement: For every n, the sum of k^5 from 1 to n is 1/6 n^6 + 1/2 n^5 + 5/12 n^4 - 1/12 n^2.
    quote: S(n^5) = 1/6 n^6 + 1/2 n^5 + 5/12 n^4 - 1/12 n^2
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 5, coefficients: { 6: "1/6", 5: "1/2", 4: "5/12", 2: "-1/12" } }

  - id: row-6
    statement: For every n, the sum of k^6 from 1 to n is 1/7 n^7 + 1/2 n^6 + 1/2 n^5 - 1/6 n^3 + 1/42 n.
    quote: S(n^6) = 1/7 n^7 + 1/2 n^6 + 1/2 n^5 - 1/6 n^3 + 1/42 n
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 6, coefficients: { 7: "1/7", 6: "1/2", 5: "1/2", 3: "-1/6", 1: "1/42" } }

  - id: row-7
    statement: For every n, the sum of k^7 from 1 to n is 1/8 n^8 + 1/2 n^7 + 7/12 n^6 - 7/24 n^4 + 1/12 n^2.
    quote: S(n^7) = 1/8 n^8 + 1/2 n^7 + 7/12 n^6 - 7/24 n^4 + 1/12 n^2
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 7, coefficients: { 8: "1/8", 7: "1/2", 6: "7/12", 4: "-7/24", 2: "1/12" } }

  - id: row-8
    statement: For every n, the sum of k^8 from 1 to n is 1/9 n^9 + 1/2 n^8 + 2/3 n^7 - 7/15 n^5 + 2/9 n^3 - 1/30 n.
    quote: S(n^8) = 1/9 n^9 + 1/2 n^8 + 2/3 n^7 - 7/15 n^5 + 2/9 n^3 - 1/30 n
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 8, coefficients: { 9: "1/9", 8: "1/2", 7: "2/3", 5: "-7/15", 3: "2/9", 1: "-1/30" } }

  - id: row-9
    statement: For every n, the sum of k^9 from 1 to n is 1/10 n^10 + 1/2 n^9 + 3/4 n^8 - 7/10 n^6 + 1/2 n^4 - 1/12 n^2.
    quote: S(n^9) = 1/10 n^10 + 1/2 n^9 + 3/4 n^8 - 7/10 n^6 + 1/2 n^4 - 1/12 n^2
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 9, coefficients: { 10: "1/10", 9: "1/2", 8: "3/4", 6: "-7/10", 4: "1/2", 2: "-1/12" } }

  - id: row-10
    statement: For every n, the sum of k^10 from 1 to n is 1/11 n^11 + 1/2 n^10 + 5/6 n^9 - 1 n^7 + 1 n^5 - 1/2 n^3 + 5/66 n.
    quote: S(n^10) = 1/11 n^11 + 1/2 n^10 + 5/6 n^9 - 1 n^7 + 1 n^5 - 1/2 n^3 + 5/66 n
    evidence: exact_proof
    symbols: { n: a positive integer }
    check:
      <<: *row
      data: { power: 10, coefficients: { 11: "1/11", 10: "1/2", 9: "5/6", 7: "-1", 5: "1", 3: "-1/2", 1: "5/66" } }

  - id: rule
    statement: With the four constants that are given, the rule yields the sum of c-th powers for each c from 1 to 9.
    quote: >-
      S(n^c) = 1/(c+1) n^(c+1) + 1/2 n^c + c/2 A n^(c-1) + c(c-1)(c-2)/(2·3·4) B n^(c-3) + ...
      where the exponent falls by two until it reaches n or n^2, and
      A = 1/6, B = -1/30, C = 1/42, D = -1/30.
    evidence: exact_proof
    regime: c from 1 to 9, which is as far as four constants go
    check:
      run: "{python} rule.py {data}"
      data: { up_to: 9, constants: ["1/6", "-1/30", "1/42", "-1/30"] }
      positive: { up_to: 3, constants: ["1/6"] }
      negatives: [{ up_to: 5, constants: ["1/6", "1/30"] }]

  - id: tenth-powers
    statement: The tenth powers of the first thousand whole numbers sum to 91409924241424243424241924242500.
    quote: 1^10 + 2^10 + ... + 1000^10 = 91409924241424243424241924242500
    needs: [row-10]
    evidence: exact_proof
    check:
      run: "{python} total.py {data}"
      data: { power: 10, n: 1000, total: 91409924241424243424241924242500 }
      positive: { power: 3, n: 4, total: 100 }
      negatives: [{ power: 10, n: 1000, total: 91409924241424243424241924242501 }]
