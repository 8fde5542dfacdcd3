// TeX in, SVG out. hatch_build.py bundles it with MathJax.
import { mathjax } from "@mathjax/src/js/mathjax.js";
import { STATE } from "@mathjax/src/js/core/MathItem.js";
import { TEXCLASS } from "@mathjax/src/js/core/MmlTree/MmlNode.js";
import { SerializedMmlVisitor } from "@mathjax/src/js/core/MmlTree/SerializedMmlVisitor.js";
import { liteAdaptor } from "@mathjax/src/js/adaptors/liteAdaptor.js";
import { RegisterHTMLHandler } from "@mathjax/src/js/handlers/html.js";
import { TeX } from "@mathjax/src/js/input/tex.js";
import { SVG } from "@mathjax/src/js/output/svg.js";
import { SvgWrapper } from "@mathjax/src/js/output/svg/Wrapper.js";
import { SvgMrow } from "@mathjax/src/js/output/svg/Wrappers/mrow.js";
import { SvgMtable } from "@mathjax/src/js/output/svg/Wrappers/mtable.js";
import { SvgMtr } from "@mathjax/src/js/output/svg/Wrappers/mtr.js";
import { MathJaxMhchemFontExtension } from "@mathjax/mathjax-mhchem-font-extension/js/svg.js";
import { MathJaxStix2Font } from "@mathjax/mathjax-stix2-font/js/svg.js";
import "@mathjax/src/js/input/tex/base/BaseConfiguration.js";
import "@mathjax/src/js/input/tex/ams/AmsConfiguration.js";
import "@mathjax/src/js/input/tex/newcommand/NewcommandConfiguration.js";
import "@mathjax/src/js/input/tex/boldsymbol/BoldsymbolConfiguration.js";
import "@mathjax/src/js/input/tex/braket/BraketConfiguration.js";
import "@mathjax/src/js/input/tex/cancel/CancelConfiguration.js";
import "@mathjax/src/js/input/tex/cases/CasesConfiguration.js";
import "@mathjax/src/js/input/tex/color/ColorConfiguration.js";
import "@mathjax/src/js/input/tex/configmacros/ConfigMacrosConfiguration.js";
import "@mathjax/src/js/input/tex/gensymb/GensymbConfiguration.js";
import "@mathjax/src/js/input/tex/mathtools/MathtoolsConfiguration.js";
import "@mathjax/src/js/input/tex/textcomp/TextcompConfiguration.js";
import "@mathjax/src/js/input/tex/textmacros/TextMacrosConfiguration.js";
import "@mathjax/src/js/input/tex/upgreek/UpgreekConfiguration.js";
import "@mathjax/src/js/input/tex/centernot/CenternotConfiguration.js";
import "@mathjax/src/js/input/tex/amscd/AmsCdConfiguration.js";
import "@mathjax/src/js/input/tex/bbox/BboxConfiguration.js";
import "@mathjax/src/js/input/tex/enclose/EncloseConfiguration.js";
import "@mathjax/src/js/input/tex/extpfeil/ExtpfeilConfiguration.js";
import "@mathjax/src/js/input/tex/mhchem/MhchemConfiguration.js";
import "@mathjax/src/js/input/tex/unicode/UnicodeConfiguration.js";
import "@mathjax/src/js/input/tex/verb/VerbConfiguration.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/accents.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/arrows.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/calligraphic.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/cyrillic.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/double-struck.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/fraktur.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/greek.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/latin.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/latin-i.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/math.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/monospace.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/sans-serif.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/script.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/shapes.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/stretchy.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/symbols.js";
import "@mathjax/mathjax-stix2-font/js/svg/dynamic/variants.js";
import { macros, withoutBoldmath } from "./commands.js";

const packages = [
  "base", "ams", "newcommand", "boldsymbol", "braket", "cancel", "cases", "centernot", "color",
  "configmacros", "gensymb", "mathtools", "textcomp", "textmacros", "upgreek", "scripts",
  "amscd", "bbox", "enclose", "extpfeil", "mhchem", "unicode", "verb",
];

// The glyph ranges are in the bundle already, so loading one has nothing to fetch.
mathjax.asyncLoad = () => {};
mathjax.asyncIsSynchronous = true;

MathJaxStix2Font.addExtension(MathJaxMhchemFontExtension);

// Say how far each row of an alignment reaches above its baseline: a page may end there.
const drawRow = SvgMtr.prototype.toSVG;
SvgMtr.prototype.toSVG = function (parents) {
  drawRow.call(this, parents);
  this.adaptor.setAttribute(this.dom[0], "data-above", this.H + this.tSpace);
};

// Say how wide each character is: a PDF sets it as text.
const drawCharacter = SvgWrapper.prototype.charNode;
SvgWrapper.prototype.charNode = function (variant, code, path) {
  const node = drawCharacter.call(this, variant, code, path);
  const [, , width] = this.getVariantChar(variant, parseInt(code, 16));
  this.adaptor.setAttribute(node, "data-advance", Math.round(1000 * width));
  return node;
};

// TeX's rule: after a relation or a binary operator, unless \nobreak or \allowbreak says otherwise.
function mayBreakBetween(before, after) {
  if ([before, after].some((node) => node.attributes.get("linebreak") === "nobreak")) return false;
  if (before.isKind("mspace") && !before.attributes.hasExplicit("width")) return true;
  const isOperator = [TEXCLASS.REL, TEXCLASS.BIN].includes(before.texClass);
  return isOperator && after.texClass !== TEXCLASS.REL;
}

// Say where a line of text may end within a formula, in ems from its left. MathJax's own inline
// breaks would need a second run to give the whole formula, which tables and Word use.
const drawAtoms = SvgMrow.prototype.addChildren;
SvgMrow.prototype.addChildren = function (parents) {
  drawAtoms.call(this, parents);
  if (this.jax.math.display) return;
  let [x, before] = [0, null];
  for (const atom of this.childNodes) {
    const { L, w, R, rscale } = atom.getOuterBBox();
    if (before && atom.dom?.[0] && mayBreakBetween(before.node, atom.node)) {
      const edge = x + 0.75 * L * rscale; // a browser would crop a letter that overhangs
      this.adaptor.setAttribute(atom.dom[0], "data-may-start-line", edge.toFixed(3));
    }
    x += (L + w + R) * rscale;
    before = atom;
  }
};

// MathJax narrows every column of a wide alignment alike, and so would break even `y = 2`.
const NARROWEST_COLUMN = 10; // ems
const breakColumn = SvgMtable.prototype.breakColumn;
SvgMtable.prototype.breakColumn = function (column, width, type) {
  const least = type === "auto" ? NARROWEST_COLUMN : 0;
  breakColumn.call(this, column, Math.max(width, least), type);
};

const adaptor = liteAdaptor();
RegisterHTMLHandler(adaptor);
const output = new SVG({
  fontData: MathJaxStix2Font,
  fontCache: "none",
  displayOverflow: "linebreak",
  linebreaks: { inline: false },
});

const documents = new Map(); // for the definitions in force, by their further packages
let definitionsInForce = null;

// A TeX parser remembers macros, so other definitions get a new one.
function documentWith(definitions, further) {
  if (definitions !== definitionsInForce) documents.clear();
  definitionsInForce = definitions;
  const key = further.join();
  if (!documents.has(key)) {
    const formatError = (_, error) => { throw error; };
    const input = new TeX({ packages: [...packages, ...further], macros, formatError });
    const document = mathjax.document("", { InputJax: input, OutputJax: output });
    for (const definition of JSON.parse(definitions)) document.convert(withoutBoldmath(definition));
    documents.set(key, document);
  }
  return documents.get(key);
}

function convert(definitions, typed, options) {
  const tex = withoutBoldmath(typed);
  if (definitions.includes("require{physics}")) {
    return documentWith(definitions, ["physics"]).convert(tex, options);
  }
  try {
    return documentWith(definitions, []).convert(tex, options);
  } catch (error) {
    if (error.id !== "UndefinedControlSequence") throw error;
    const further = ["physics-commands", "physics-brackets"];
    return documentWith(definitions, further).convert(tex, options);
  }
}

// `width` is that of the line, in ems.
globalThis.typeset = (definitions, tex, display, width) => {
  try {
    const node = convert(definitions, tex, { display, em: 16, ex: 8, containerWidth: 16 * width });
    // These hold the TeX source, unescaped, which is not always valid XML.
    const svg = adaptor.innerHTML(node).replace(/ data-latex(-item)?="[^"]*"/g, "");
    return JSON.stringify({ svg });
  } catch (error) {
    definitionsInForce = null;
    return JSON.stringify({ error: error.message });
  }
};

// For Word: the formula with every macro and package's command worked out.
globalThis.mathml = (definitions, tex, display) => {
  const tree = convert(definitions, tex, { display, end: STATE.CONVERT });
  tree.walkTree((node) => {
    node.attributes?.unset("data-latex");
    node.attributes?.unset("data-latex-item");
  });
  return JSON.stringify(new SerializedMmlVisitor().visitTree(tree));
};
