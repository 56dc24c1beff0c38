// Where the space and the memory went: a bar for each kind and each repository, split by verdict.
const SHARES = ["safe", "ask", "blocked"];

function humanSize(bytes) {
  const step = Math.min(Math.floor(Math.log10(Math.max(bytes, 1) * 1.0005) / 3), 4);
  const size = bytes / 1000 ** step;
  return `${size.toFixed(step && size < 9.95 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

function sumOf(group, measure) {
  return SHARES.reduce((sum, share) => sum + (group.shares[share]?.[measure] || 0), 0);
}

function drawOverview(overview, showGroup) {
  const total = (share, measure) => overview.kinds.reduce((sum, group) => sum + (group.shares[share]?.[measure] || 0), 0);
  const figure = (value, label) => element("p", {}, element("b", {}, value), label);
  $("figures").replaceChildren(
    figure(humanSize(total("safe", "bytes")), "of disk is safe to free"),
    figure(humanSize(total("safe", "memory")), "of memory, at most"),
    figure(total("ask", "items"), total("ask", "items") === 1 ? "item needs your call" : "items need your call"),
  );
  $("charts").replaceChildren(
    chart("Disk, by kind", overview.kinds, "bytes", showGroup),
    chart("Disk, by repository", overview.repos, "bytes", showGroup),
    chart("Memory", overview.categories, "memory", showGroup),
    chart("Items, by kind", overview.kinds, "items", showGroup),
  );
  $("remarks").replaceChildren(...overview.remarks.map((text) => element("li", {}, text)));
}

function chart(title, groups, measure, showGroup) {
  const ranked = groups.filter((group) => sumOf(group, measure)).sort((a, b) => sumOf(b, measure) - sumOf(a, measure));
  const format = measure === "items" ? String : humanSize;
  const bars = ranked.slice(0, 9).map((group) => {
    const present = SHARES.filter((share) => group.shares[share]?.[measure]);
    const parts = present.map((share) => {
      const part = element("i", { className: share });
      part.style.width = `${(100 * group.shares[share][measure]) / sumOf(ranked[0], measure)}%`;
      return part;
    });
    const split = present.map((share) => `${format(group.shares[share][measure])} ${share}`).join(", ");
    const cells = [element("span", {}, group.name), element("span", { className: "track" }, ...parts), element("b", {}, format(sumOf(group, measure)))];
    return element("button", { className: "bar", title: split, ariaLabel: `${group.name}: ${split}`, onclick: () => showGroup(group.name) }, ...cells);
  });
  const rest = ranked.length > 9 ? [element("p", {}, `and ${ranked.length - 9} smaller ones`)] : [];
  return element("section", { hidden: !ranked.length }, element("h3", {}, title), ...bars, ...rest);
}
