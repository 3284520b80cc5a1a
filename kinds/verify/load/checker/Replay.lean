/-
Checks a compiled proof again with Lean's kernel, and prints the result as a check does. Compiling a
proof runs its author's code, so that was done in another sandbox. Only its declarations are read here.
-/
import Lean
open Lean

def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

partial def visit (env : Kernel.Environment) (name : Name) : StateM NameSet Unit := do
  unless (← get).contains name do
    modify (·.insert name)
    if let some info := env.find? name then
      for used in info.getUsedConstantsAsSet do visit env used

def otherAxioms (env : Kernel.Environment) (name : Name) : List Name :=
  ((visit env name).run {}).2.toList.filter fun used =>
    env.find? used matches some (.axiomInfo _) && !standardAxioms.contains used

def refuse (reason : String) : IO α := throw (IO.userError reason)

def decideClaim : IO (List (String × Json)) := do
  initSearchPath (← findSysroot)
  let (statement, _) ← readModuleData "Statement.olean"
  let (proof, _) ← readModuleData "Proof.olean"
  unless statement.constants.all (Name.isPrefixOf `Claim ·.name) do
    refuse "the statement must be one proposition, and declare nothing"
  if proof.constants.any (statement.constNames.contains ·.name) then
    refuse "the proof declares the statement again"
  let imports := (statement.imports ++ proof.imports).filter (·.module != `Statement)
  let declared := (statement.constants ++ proof.constants).map fun info => (info.name, info)
  let replayed ← (← importModules imports {}).replay (Std.HashMap.ofList declared.toList)
  let env := replayed.toKernelEnv
  for (name, type) in [(`claim, mkConst `Claim), (`refutation, mkNot (mkConst `Claim))] do
    if let some (.thmInfo info) := env.find? name then
      unless info.type == type do refuse s!"{name} must have the type {type}"
      let axioms := otherAxioms env name
      unless axioms.isEmpty do refuse s!"{name} rests on sorry, or on an axiom that is not Lean's own: {axioms}"
      return if name == `claim then [("result", "holds"), ("proof", s!"Lean {versionString}")]
        else [("result", "fails"), ("witness", "Lean has checked a proof of its negation")]
  refuse "there is no theorem named claim or refutation"

def main : IO Unit := do
  let answer ← try decideClaim catch error => pure [("result", Json.str "error"), ("reason", Json.str s!"{error}")]
  IO.println (Json.mkObj answer).compress
