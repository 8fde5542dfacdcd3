// Runs after vendor/citeproc.js. processor.py calls `cite`, with JSON, and gets JSON back.
CSL.debug = () => {};
const ID = /<!--(.*?)-->/;
const LINKED = ["citation-number", "citation-label", "issued", "year-suffix"];

// CSL has no way to say BibTeX's "and others", so such a list is counted as one name longer.
const setEtAl = CSL.NameOutput.prototype._setEtAlParameter;
CSL.NameOutput.prototype._setEtAlParameter = function (type, variable, index) {
  setEtAl.call(this, type, variable, index);
  const hasOthers = this.Item.custom?.others.includes(variable);
  if (hasOthers && type === "freeters" && !this.state.tmp.sort_key_flag) {
    this.etal_spec[variable].freeters = 1;
  }
};

function cite(json) {
  const { style, locales, lang, items, clusters, uncited } = JSON.parse(json);
  const system = {
    retrieveLocale: (name) => JSON.parse(JSON.stringify(locales[name] ?? locales[lang])),
    retrieveItem: (id) => ({ ...items[id], system_id: id }),
    // citeproc's own list of ids has those of empty entries too.
    embedBibliographyEntry: (id) => (id in items ? `<!--${id}-->` : ""),
    // The year or the number in a citation is what links to the entry.
    variableWrapper({ context, variableNames, itemData }, before, text, after) {
      const isLink = context === "citation" && LINKED.includes(variableNames[0]);
      return before + (isLink ? `<a work="${itemData.id}">${text}</a>` : text) + after;
    },
  };
  const engine = new CSL.Engine(system, style, lang, true);
  engine.opt.development_extensions.wrap_url_and_doi = true;
  engine.opt.development_extensions.locator_label_parse = false;
  engine.updateItems(Object.keys(items));
  engine.updateUncitedItems(uncited);

  const citations = [];
  const earlier = [];
  for (const cluster of clusters) {
    const flag = CSL.ASSUME_ALL_ITEMS_REGISTERED;
    const [, changes] = engine.processCitationCluster(cluster, earlier, [], flag);
    for (const [index, html] of changes) citations[index] = html;
    earlier.push([cluster.citationID, cluster.properties.noteIndex]);
  }
  const [layout, all] = engine.makeBibliography() || [{}, []];
  const entries = all.filter((html) => ID.test(html) && !html.includes("[CSL STYLE ERROR"));
  const ids = entries.map((html) => html.match(ID)[1]);
  const linked = citations.map((html, index) => withLinks(html, clusters[index], engine));
  return JSON.stringify({ citations: linked, entries, ids, hangs: Boolean(layout.hangingindent) });
}

// variableWrapper is not called for numbers that might collapse into a range.
function withLinks(html, { citationItems: cites }, engine) {
  const hasOtherNumbers = cites.some((cite) => /\d/.test([cite.prefix, cite.locator, cite.suffix]));
  if (engine.opt.update_mode !== CSL.NUMERIC || hasOtherNumbers) return html;
  const works = new Map(cites.map(({ id }) => [String(engine.registry.registry[id].seq), id]));
  return html.replace(/<a .*?<\/a>|<[^>]*>|&#\d+;|\d+/g, (part) =>
    works.has(part) ? `<a work="${works.get(part)}">${part}</a>` : part,
  );
}

