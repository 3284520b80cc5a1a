/** The TeX commands that stand for one symbol and take no argument. */

const words = (text: string): string[] => text.trim().split(/\s+/);

/** The command for each character that has one. */
export const commandFor: ReadonlyMap<string, string> = new Map(
  words(`
    αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa
    λlambda μmu µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi
    χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
    ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∘circ •bullet ∗ast ⊕oplus ⊗otimes ∧wedge ∨vee ∩cap ∪cup
    ∖setminus †dagger ≤leq ≥geq ≠neq ≈approx ≃simeq ≅cong ≡equiv ∼sim ∝propto ≪ll ≫gg ≲lesssim
    ≳gtrsim ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊥perp ∥parallel ∣mid ∤nmid
    →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ↑uparrow
    ↓downarrow ∞infty ∂partial ∇nabla ∀forall ∃exists ¬neg ∅emptyset ℏhbar ℓell ℵaleph ∠angle
    ∑sum ∏prod ∫int ∬iint ∮oint √surd ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert
    ⋯cdots …ldots ⋮vdots ⋱ddots □square ∎blacksquare ∴therefore ✓checkmark
  `).map((pair) => [pair.charAt(0), `\\${pair.slice(1)}`]),
);

export const commands = (names: string): Set<string> =>
  new Set(words(names).map((name) => `\\${name}`));

/** Those that `\limits` may follow. */
export const OPERATORS = commands(`
  sum prod coprod int oint bigcup bigcap bigoplus bigotimes lim limsup liminf max min sup inf
`);

/** What may follow `\left`, `\right` or `\big`. */
export const DELIMITERS: ReadonlySet<string> = new Set([
  ..."()[]./",
  ...commands("{ } langle rangle lfloor rfloor lceil rceil vert Vert lvert rvert lVert rVert"),
]);

export const SYMBOLS: ReadonlySet<string> = new Set([
  ...commandFor.values(),
  ...OPERATORS,
  ...DELIMITERS,
  ...commands(`
    sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth exp log ln lg det dim ker deg
    arg gcd Pr Re Im bmod le ge ne leqslant geqslant prec succ preceq succeq asymp doteq not
    rightarrow longrightarrow Longrightarrow Longleftrightarrow implies iff land lor lnot star
    prime top bot triangle varnothing backslash colon iiint
    quad qquad displaystyle textstyle , ; : ! % # & _
  `),
  "\\ ",
]);
