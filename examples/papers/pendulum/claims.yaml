claims:
  - id: period
    statement: The formula for the period of small swings has the dimension of a time.
    quote: 'T_0 = 2\pi\sqrt{L/g}'
    evidence: dimensional_consistency
    units: T_0 in s, L in m, g in m/s^2
    check:
      <<: &dimensions
        run: "{python} dimensions.py {data}"
        positive: { left: { v: 1 }, terms: [{ g: 1, T: 1 }] }
        negatives: [{ left: { v: 1 }, terms: [{ g: 1, T: 1 }, { L: 1 }] }]
      data: { left: { T: 1 }, terms: [{ L: 0.5, g: -0.5 }] }

  - id: series
    statement: The period is T_0 (1 + theta_0^2/16), up to a remainder of fourth order.
    quote: 'T \approx T_0 \left(1 + \theta_0^2/16\right)'
    needs: [period]
    evidence: controlled_approximation
    symbols: { theta_0: "the amplitude, in radians" }
    regime: theta_0 up to 0.4 rad; the remainder is of order theta_0^4
    check:
      run: "{python} series.py {data}"
      data: { coefficients: [1, 0, 0.0625], order: 4 }
      positive: { coefficients: [1, 0, 0.0625, 0, 0.0035807291666667], order: 6 }
      negatives: [{ coefficients: [1, 0, 0.06], order: 4 }]
      tolerance: 1.0e-7

  - id: right-angle
    statement: Let go from a right angle, the pendulum has 1.180341 times the period of small swings.
    quote: 'T = 1.180341\, T_0'
    needs: [period]
    evidence: numerical_simulation
    check:
      run: "{python} simulate.py {data} {tolerance}"
      data: { degrees: 90, ratio: 1.180341 }
      positive: { degrees: 0.01, ratio: 1 }
      negatives: [{ degrees: 90, ratio: 1.1804 }]
      tolerance: 1.0e-6

  - id: gravity
    statement: Free fall accelerates at 9.81 m/s^2.
    quote: We take the measured value $g = 9.81$ m/s$^2$.
    evidence: empirical_measurement

  - id: seconds-pendulum
    statement: With g = 9.81 m/s^2, a period of two seconds needs a length of 0.994 m, to the millimetre.
    quote: A small swing then takes two seconds when $L = 0.994$ m
    needs: [period, gravity]
    evidence: symbolic_derivation
    check:
      run: "{python} length.py {data}"
      data: { g: "9.81", seconds: "2", metres: "0.994" }
      positive: { g: "9.8696", seconds: "2", metres: "1.000" }
      negatives: [{ g: "9.81", seconds: "2", metres: "0.993" }]

  - id: speed
    statement: The formula for the speed at the bottom has the dimension of a speed.
    quote: 'v = \sqrt{2 g (1 - \cos\theta_0)}'
    evidence: dimensional_consistency
    units: v in m/s, g in m/s^2
    check:
      <<: *dimensions
      data: { left: { v: 1 }, terms: [{ g: 0.5 }] }

  - id: tension
    statement: With that speed, each term of the pull on the bob is a force.
    quote: F = m g + m v^2/L
    needs: [speed]
    evidence: dimensional_consistency
    units: F in N, m in kg, v as in the claim that it needs, L in m
    check:
      <<: *dimensions
      data: { left: { F: 1 }, terms: [{ m: 1, g: 1 }, { m: 1, v: 2, L: -1 }] }
