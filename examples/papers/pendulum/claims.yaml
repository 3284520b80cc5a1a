# Most of these are formal statements, which Pawl's own checker decides. One has a program.
claims:
  - id: period
    statement: The formula for the period of small swings has the dimension of a time.
    quote: 'T_0 = 2\pi\sqrt{L/g}'
    formal:
      units: { T_0: s, L: m, g: m/s^2 }
      claim: T_0 = 2*pi*sqrt(L/g)

  - id: series
    statement: The period is T_0 (1 + theta_0^2/16), up to a remainder of fourth order.
    quote: 'T \approx T_0 \left(1 + \theta_0^2/16\right)'
    needs: [period]
    symbols: { theta_0: "the amplitude, in radians" }
    formal:
      for: { theta_0: real, T_0: positive }
      where: &period { T: T_0 * 2/pi * elliptic_k(sin(theta_0/2)^2) }
      claim: series(T, theta_0, 0, 4) = T_0 * (1 + theta_0^2/16)

  - id: longer
    statement: The period grows with the amplitude.
    quote: A wider swing always takes longer.
    formal:
      for: { theta_0: positive, T_0: positive }
      given: theta_0 < pi
      where: *period
      claim: diff(T, theta_0) > 0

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
    formal:
      claim: rounds_to(9.81 * (2 / (2*pi))^2, 0.994)

  - id: speed
    statement: The formula for the speed at the bottom has the dimension of a speed.
    quote: 'v = \sqrt{2 g (1 - \cos\theta_0)}'
    formal:
      units: { v: m/s, g: m/s^2, theta_0: 1 }
      claim: v = sqrt(2*g*(1 - cos(theta_0)))

  - id: tension
    statement: With that speed, each term of the pull on the bob is a force.
    quote: F = m g + m v^2/L
    needs: ["eq:speed"]
    formal:
      units: { F: N, m: kg, g: m/s^2, v: m/s, L: m }
      claim: F = m*g + m*v^2/L
