// Where the space and the memory went: a bar for each kind and each repository, split by verdict.
const SHARES = ["safe", "ask", "blocked"];
const MOST_BARS = 9;

function humanSize(bytes) {
  const step = Math.min(Math.floor(Math.log10(Math.max(bytes, 1) * 1.0005) / 3), 4);
  const size = bytes / 1000 ** step;
  return `${size.toFixed(step && size < 9.95 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

function amountOf(group, share, measure) {
  return group.shares[share]?.[measure] || 0;
}

function sumOf(group, measure) {
  return SHARES.reduce((sum, share) => sum + amountOf(group, share, measure), 0);
}

function drawOverview(overview, showGroup) {
  const total = (share, measure) => overview.kinds.reduce((sum, group) => sum + amountOf(group, share, measure), 0);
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
  const ranked = groups.filter((group) => sumOf(group, measure));
  ranked.sort((a, b) => sumOf(b, measure) - sumOf(a, measure));
  const section = element("section", { hidden: !ranked.length }, element("h3", {}, title));
  for (const group of ranked.slice(0, MOST_BARS)) {
    section.append(bar(group, measure, sumOf(ranked[0], measure), showGroup));
  }
  if (ranked.length > MOST_BARS) section.append(element("p", {}, `and ${ranked.length - MOST_BARS} smaller ones`));
  return section;
}

// An amount of `longest` would fill the track.
function bar(group, measure, longest, showGroup) {
  const format = measure === "items" ? String : humanSize;
  const track = element("span", { className: "track" });
  const captions = [];
  for (const share of SHARES) {
    const amount = amountOf(group, share, measure);
    if (!amount) continue;
    const part = element("i", { className: share });
    part.style.width = `${(100 * amount) / longest}%`;
    track.append(part);
    captions.push(`${format(amount)} ${share}`);
  }
  const title = captions.join(", ");
  return element(
    "button",
    { className: "bar", title, ariaLabel: `${group.name}: ${title}`, onclick: () => showGroup(group.name) },
    element("span", {}, group.name),
    track,
    element("b", {}, format(sumOf(group, measure))),
  );
}
