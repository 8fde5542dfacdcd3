// Where MathJax reads TeX otherwise than LaTeX does, and the commands that it lacks.
import { Configuration } from "@mathjax/src/js/input/tex/Configuration.js";
import { CommandMap, MacroMap } from "@mathjax/src/js/input/tex/TokenMap.js";
import BaseMethods from "@mathjax/src/js/input/tex/base/BaseMethods.js";
import { PhysicsConfiguration } from "@mathjax/src/js/input/tex/physics/PhysicsConfiguration.js";

const BEFORE_BASE = 1;
const AFTER_BASE = 20;

// A script without braces is one character. MathJax takes a whole word inside \mathbf and its
// kin, and a whole number after a point, so a space is put where TeX would stop.
function ofOneCharacter(script) {
  return (parser, sign) => {
    if (/^[A-Za-z.*-]$/.test(parser.GetNext())) {
      const end = parser.i + 1;
      parser.string = `${parser.string.slice(0, end)} ${parser.string.slice(end)}`;
    }
    script(parser, sign);
  };
}

new MacroMap("scripts", {
  "^": ofOneCharacter(BaseMethods.Superscript),
  "_": ofOneCharacter(BaseMethods.Subscript),
});
Configuration.create("scripts", { handler: { character: ["scripts"] }, priority: BEFORE_BASE });

// For a document that uses \dv or \norm without loading physics. \div, \Re and \braket keep
// their usual meanings, and names that an author may mean otherwise stay undefined.
function refuse(_, name) {
  throw new Error(`Undefined control sequence ${name}`);
}

const ambiguous = ["var", "ev", "op", "pb", "cp", "ip", "pv", "PV", "real", "qc"];
new CommandMap("ambiguous", Object.fromEntries(ambiguous.map((name) => [name, refuse])));
Configuration.create("physics-commands", {
  handler: { macro: PhysicsConfiguration.handler.macro },
  items: PhysicsConfiguration.items,
  options: PhysicsConfiguration.options,
  priority: AFTER_BASE,
});
Configuration.create("physics-brackets", {
  handler: { character: PhysicsConfiguration.handler.character, macro: ["ambiguous"] },
  priority: BEFORE_BASE,
});

// \mbox{\boldmath$\theta$} is the old way to write \boldsymbol{\theta}.
export function withoutBoldmath(tex) {
  return tex.replace(/\\boldmath\s*\{?\$([^$]*)\$/g, (typed, math) => {
    const brace = /^\\boldmath\s*\{/.test(typed) ? "{" : "";
    return `${brace}$\\boldsymbol{${math}}$`;
  });
}

export const macros = {
  // Of LaTeX and its packages.
  bm: ["\\boldsymbol{#1}", 1],
  mathbbm: ["\\mathbb{#1}", 1],
  mathds: ["\\mathbb{#1}", 1],
  mathbold: ["\\boldsymbol{#1}", 1],
  ensuremath: ["{#1}", 1],
  nicefrac: ["{#1}/{#2}", 2],
  sfrac: ["{#1}/{#2}", 2],
  emph: ["\\textit{#1}", 1],
  textsc: ["\\textrm{#1}", 1],
  textsl: ["\\textit{#1}", 1],
  textsuperscript: ["{}^{\\text{#1}}", 1],
  textsubscript: ["{}_{\\text{#1}}", 1],
  uline: ["\\underline{#1}", 1],
  mathlarger: ["{\\large #1}", 1],
  mathsmaller: ["{\\small #1}", 1],
  widebar: ["\\overline{#1}", 1],
  vv: ["\\overrightarrow{#1}", 1],
  hdots: "\\dots",
  Perp: "\\mathrel{\\perp\\!\\!\\!\\perp}",
  llbracket: "\\mathopen{[\\![}",
  rrbracket: "\\mathclose{]\\!]}",
  qed: "\\quad\\square",
  dag: "\\dagger",
  slash: "/",
  pounds: "\\text{£}",
  euro: "\\text{€}",
  AA: "\\text{Å}",
  toprule: "\\hline",
  midrule: "\\hline",
  bottomrule: "\\hline",
  // These only place a formula on the page, or load what is here already.
  qedhere: "",
  xspace: "",
  noindent: "",
  centering: "",
  allowdisplaybreaks: "",
  displaybreak: "",
  protect: "",
  smallskip: "",
  medskip: "",
  bigskip: "",
  vspace: ["", 1],
  require: ["", 1],
  // Of KaTeX, which shows the math of notebooks in VS Code.
  R: "\\mathbb{R}",
  N: "\\mathbb{N}",
  Z: "\\mathbb{Z}",
  argmax: "\\operatorname*{arg\\,max}",
  argmin: "\\operatorname*{arg\\,min}",
  bold: ["\\mathbf{#1}", 1],
  infin: "\\infty",
  rarr: "\\rightarrow",
  larr: "\\leftarrow",
  plusmn: "\\pm",
  Alpha: "\\mathrm{A}",
  Beta: "\\mathrm{B}",
  Epsilon: "\\mathrm{E}",
  Zeta: "\\mathrm{Z}",
  Eta: "\\mathrm{H}",
  Kappa: "\\mathrm{K}",
  Mu: "\\mathrm{M}",
  Nu: "\\mathrm{N}",
  Rho: "\\mathrm{P}",
  Tau: "\\mathrm{T}",
  Chi: "\\mathrm{X}",
};
