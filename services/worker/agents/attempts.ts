/** Whether a reviewer's command could have found anything. */

const IDLE = /^(true|false|:|echo|printf|exit|sleep|cd|pwd|date|whoami|id|clear|pass)?$/;
const LOOKING = /^(ls|cat|head|tail|find|tree|wc|stat|file|which|env|mkdir|touch)$/;
const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"/g;
/** An interpreter or a shell that is given nothing to do, and any program that is asked for its version. */
const EMPTY_CALL =
  /\S+ +(-[ce] +(['"]?)(pass|true|:|\d*|print\(\d*\))\2|--version|-V|--help)(?= *([;&|\n]|$))/g;

/** A model must compute or search. A script cannot read what comes back, so for one a look is enough. */
export function isAttempt(command: string, isScript: boolean): boolean {
  return command
    .replace(EMPTY_CALL, "")
    .replace(QUOTED, (text) => (/^".*(\$\(|`)/s.test(text) ? text : "''"))
    .replace(/(^|\s)#.*|\d*>&\d/g, "")
    .split(/[;&|\n(){}`]/)
    .map((part) => /^\s*(?:\w+=\S*\s*)*(?:\S*\/)?(\S*)/.exec(part)?.[1] ?? "")
    .some((program) => !IDLE.test(program) && (isScript || !LOOKING.test(program)));
}
