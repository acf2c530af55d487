// SPDX-License-Identifier: GPL-2.0-only
// The words and figures about a frame. Text from the recording never becomes markup.

function element(tag, properties = {}, ...children) {
	const made = document.createElementNS('http://www.w3.org/1999/xhtml', tag);

	made.append(...children);
	return Object.assign(made, properties);
}

function swatch(colour) {
	return element('i', {style: `background: ${colour}`});
}

function percent(part, whole) {
	return `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;
}

function counted(number, noun) {
	return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

function amount(number) {
	if (!profile.isTime)
		return counted(number, 'event');
	return number >= 1e9 ? `${(number / 1e9).toFixed(2)} s` : `${(number / 1e6).toFixed(2)} ms`;
}

function weigh(boxes, {count, period, value}) {
	return {count: sum(boxes, count), period: sum(boxes, period), value: sum(boxes, value)};
}

// A number of samples scatters by about its square root, so a change of less than twice that is
// put down to noise, as is one below 5%. put_change_colour() in flamegraph-page.c has the same rule.
function changeOf(boxes, part) {
	const old = weigh(boxes, before[part]), fresh = weigh(boxes, now[part]);
	const size = 1 - Math.min(old.value, fresh.value) / Math.max(old.value, fresh.value) || 0;
	const isNoise = size < 0.05 ||
		(size * Math.max(old.count, fresh.count)) ** 2 <= 4 * (old.count + fresh.count);

	return {old, fresh, size, isNoise, isMore: fresh.value > old.value};
}

function changeText({old, fresh, isMore, isNoise}) {
	const growth = `${isMore ? '+' : ''}${percent(fresh.value - old.value, old.value)}`;
	const text = old.value === fresh.value ? 'same' : !old.count ? 'new' : !fresh.count ? 'gone' : growth;

	return isNoise && text !== 'same' ? `${text}, within noise` : text;
}

function blend(from, to, part) {
	const channel = shift => (from >> shift & 255) * (1 - part) + (to >> shift & 255) * part;

	return `rgb(${[16, 8, 0].map(shift => Math.floor(channel(shift)))})`;
}

function changeColour(node) {
	if (!node.colour) {
		const {size, isNoise, isMore} = changeOf(node.sources, node.tree.part);
		const [same, more, less] = profile.old.colours;

		node.colour = blend(same, isMore ? more : less, isNoise ? 0 : Math.min(0.15 + 1.7 * size, 1));
	}
	return node.colour;
}

// Each box has the line that weighs most in it. This picks among those of several boxes.
function heaviestLine(boxes, weightOf) {
	const weights = new Map();
	let best = 0;

	boxes.forEach((box, i) => {
		const line = lineOf[box];

		if (!line)
			return;
		weights.set(line, (weights.get(line) ?? 0) + weightOf(box, i));
		if (!best || weights.get(line) > weights.get(best))
			best = line;
	});
	return profile.lines[best];
}

function lineText({tree, label, boxes, sources}) {
	const here = heaviestLine(boxes, (box, i) => now[tree.part].value[sources[i]]);
	const elsewhere = here || heaviestLine(boxesOf(label).boxes, box => now.total.value[box]);

	return here ? `Heaviest line: ${here}` : elsewhere && `Heaviest line elsewhere: ${elsewhere}`;
}

// The rows of a node's table. Each has a title, and the boxes and the part of them that it weighs.
function figuresOf({tree, label, depth, boxes, sources}) {
	const rows = [];

	if (tree.isInverted && depth > (tree.part === 'own' ? 1 : 0))
		rows.push(['Through this caller', sources, tree.part]);
	else if (tree.part === 'total')
		rows.push(['Total', boxes, 'total'], ['Self', boxes, 'own']);
	else if (label.isRoot)
		rows.push(['Total', sources, 'own']);
	if (label.isRoot || (rows.length === 2 && boxesOf(label).boxes.length === boxes.length))
		return rows;
	return [...rows,
		[`Total, all calls${thinLabel ? ', at least' : ''}`, boxesOf(label).outermost, 'total'],
		['Self, all calls', label.boxes, 'own']];
}

function figureCells(node, [title, boxes, part]) {
	const {focus} = node.tree;

	if (before) {
		const change = changeOf(boxes, part);
		const both = ({count, period}) => profile.byCount ? counted(count, 'sample') : amount(period);

		return [`${both(change.old)} before`, `${both(change.fresh)} now`, changeText(change)];
	}
	const {count, period, value} = weigh(boxes, now[part]);
	const cells = [percent(value, now.total.value[0]), counted(count, 'sample'), amount(period)];

	if (!focus.label.isRoot && node.depth > focus.depth && !title.includes('all calls'))
		cells.push(`${percent(value, focus.value)} of the ${focus.depth ? 'zoom' : 'function'}`);
	return cells;
}

function describe(node) {
	const {label} = node, [kind, colour] = profile.kinds[label.kind];
	const name = label.name.length > MAX_NAME ? `${label.name.slice(0, MAX_NAME)}…` : label.name;
	const place = label === thinLabel ? `The sum of frames that each have less than ${profile.thin.percent}%` :
		[kind, label.module].filter(Boolean).join(' · ');
	const row = figure => element('tr', {}, element('th', {}, figure[0]),
		...figureCells(node, figure).map(text => element('td', {}, text)));

	return [
		element('div', {id: 'tip-name'}, name),
		element('div', {id: 'tip-place', hidden: label.isRoot}, swatch(colour), place,
			element('div', {id: 'tip-line'}, label.isRoot ? '' : lineText(node))),
		element('table', {}, ...figuresOf(node).map(row)),
	];
}

function summaryText() {
	const {count, period, value} = now.total;
	const parts = [`${counted(count[0], 'sample')} of ${profile.event}`, amount(period[0])];

	if (value[0] < profile.recorded)
		parts.push(`filtered to ${percent(value[0], profile.recorded)} of the recording`);
	if (before)
		parts.push(`${changeText(changeOf([0], 'total'))} since ${profile.old.name}`,
			`${percent(profile.old.gone, before.total.value[0])} of that is in stacks that are gone`);
	if (thinLabel) {
		const thin = sum(boxesOf(thinLabel).outermost, value);

		parts.push(`frames below ${profile.thin.percent}% are summed as ${thinLabel.name}, ` +
			`where ${percent(thin, value[0])} of the stacks end`);
	}
	return parts.join(' · ');
}

function matchedText(focus) {
	const shares = node => {
		const {total, self} = weighMatches(node), least = thinLabel ? 'at least ' : '';

		return `total ${least}${percent(total, node.value)}, ` +
			`self ${node.label.isRoot ? '' : least}${percent(self, node.value)}`;
	};

	if (!matches.before[capacity])
		return 'No match';
	return `Whole profile: ${shares(treesOf('top-down')[0].root)}` +
		(focus.label.isRoot ? '' : ` · ${focus.depth ? 'Zoom' : 'Function'}: ${shares(focus)}`);
}

// For each kind of code, the weight of the node's samples that stop in it.
function weighKinds(node) {
	const sums = new Float64Array(profile.kinds.length), own = widths.own.value;
	const add = box => {
		sums[labels[labelOf[box]].kind] += own[box];
	};

	if (node.label.isRoot)
		leaves().forEach(add);
	else
		forSampled(node, add);
	return sums;
}
