// SPDX-License-Identifier: GPL-2.0-only
// The profile, and the trees that the page's views make of it. A box is a frame as the file has
// it. A node is a frame as a view shows it, which may merge many boxes. Nodes are only made once
// they are looked at, so the number of stacks hardly matters.
'use strict';

const byId = id => document.getElementById(id);
const profile = JSON.parse(byId('profile').textContent);
const labels = profile.labels.map(([name, module, kind, colour], number) =>
	({name, module: profile.modules[module], kind, colour, number}));
const thinLabel = profile.thin && labels.at(-1);

labels.push({name: 'all', module: '', kind: 0, colour: profile.kinds[0][1], isRoot: true});

// Box 0 is the root. The boxes that box i calls, directly or not, are those before end[i].
// Past size there is one box for all thin frames, and one for each function that samples stop in
// within them. Those count the same samples again, for the views that start from the leaves.
const FIELDS = 5, size = profile.boxes.length / FIELDS + 1;
const capacity = size + 1 + (profile.thin?.own.length ?? 0) / FIELDS;
const [labelOf, lineOf, parentOf, end] = Array.from({length: 4}, () => new Uint32Array(capacity));
const now = newWeights(), before = profile.old && newWeights();
let widths = now;	// the recording that gives frames their widths

function newWeights() {
	const column = () => {
		const count = new Float64Array(capacity), period = new Float64Array(capacity);

		return {count, period, value: profile.byCount ? count : period};
	};

	return {own: column(), total: column()};
}

function setOwn(weights, box, fields, at) {
	weights.total.count[box] = weights.own.count[box] = fields[at];
	weights.total.period[box] = weights.own.period[box] = fields[at + 1];
}

function loadBoxes() {
	const fields = profile.boxes, lastAt = [0], sides = before ? [now, before] : [now];

	labelOf[0] = labels.length - 1;
	for (let box = 1, at = 0; box < size; box++, at += FIELDS) {
		const depth = fields[at];

		labelOf[box] = fields[at + 1];
		lineOf[box] = fields[at + 2];
		setOwn(now, box, fields, at + 3);
		if (before)
			setOwn(before, box, profile.old.own, 2 * (box - 1));
		parentOf[box] = lastAt[depth];
		lastAt[depth + 1] = box;
	}
	for (let box = size - 1; box > 0; box--) {
		const caller = parentOf[box];

		end[box] ||= box + 1;
		end[caller] ||= end[box];
		for (const {total} of sides) {
			total.count[caller] += total.count[box];
			total.period[caller] += total.period[box];
		}
	}
	labelOf[size] = thinLabel?.number;
	for (let box = size + 1, at = 0; box < capacity; box++, at += FIELDS) {
		labelOf[box] = profile.thin.own[at];
		parentOf[box] = size;
		sides.forEach((side, i) => setOwn(side, box, profile.thin.own, at + 1 + 2 * i));
	}
}

// A link names a function by its key, which holds in the next export too.
function makeKeys() {
	const uses = new Map();

	for (const {name} of labels.slice(0, -1))
		uses.set(name, (uses.get(name) ?? 0) + 1);
	for (const label of labels)
		label.key = uses.get(label.name) > 1 ? `${label.name} @${label.module}` : label.name;
}

// The item whose label has this key. A name may have been ambiguous in only one of two exports.
function findByKey(items, key, labelIn = item => item) {
	const isNamed = ({name, module}) => name === key || `${name} @${module}` === key;

	return items.find(item => labelIn(item).key === key) ?? items.find(item => isNamed(labelIn(item)));
}

function sum(boxes, column) {
	let result = 0;

	for (const box of boxes)
		result += column[box];
	return result;
}

function boxesWhere(isWanted, limit = capacity) {
	const found = [];

	for (let box = 1; box < limit; box++) {
		if (isWanted(box))
			found.push(box);
	}
	return found;
}

// Each sample stops in exactly one of these.
let leafBoxes;
function leaves() {
	return leafBoxes ??= boxesWhere(box => labels[labelOf[box]] !== thinLabel &&
		(now.own.count[box] || before?.own.count[box]));
}

// All boxes of a function, and those that it did not call itself, which count each sample once.
function boxesOf(label) {
	let past = 0;

	label.boxes ??= boxesWhere(box => labelOf[box] === label.number && box !== size);
	label.outermost ??= label.boxes.filter(box => box < size && box >= past && (past = end[box]));
	return label;
}

// A tree grows from its root towards callees or, with isInverted, towards callers. Its nodes weigh
// the total or the own weight, as "part" says, of their sources.
function newTree(label, boxes, {isInverted = false, part = 'total', isMerged = true} = {}) {
	const tree = {isInverted, part, isMerged};

	tree.root = newNode(tree, null, label);
	tree.root.boxes = tree.root.sources = boxes;
	tree.root.value = sum(boxes, widths[part].value);
	tree.focus = tree.root;
	return tree;
}

function newNode(tree, parent, label) {
	const boxes = [];

	return {
		tree, parent, label, boxes, sources: tree.isInverted ? [] : boxes,
		depth: parent ? parent.depth + 1 : 0, start: 0, value: 0,
		children: null, holdsMatch: false, searched: null,
	};
}

// Calls add(box, source) for each box that belongs to a child of the node.
function forNextBoxes({tree, label, boxes, sources}, add) {
	boxes.forEach((box, i) => {
		if (!tree.isInverted) {
			for (let callee = box + 1; callee < end[box]; callee = end[callee])
				add(callee, callee);
		} else if (label.isRoot) {
			add(box, box);
		} else if (parentOf[box]) {
			add(parentOf[box], sources[i]);
		}
	});
}

function childrenOf(node) {
	if (node.children)
		return node.children;
	const {tree} = node, byLabel = new Map(), values = widths[tree.part].value;

	forNextBoxes(node, (box, source) => {
		let child = byLabel.get(labelOf[box]);

		if (!child)
			byLabel.set(labelOf[box], child = newNode(tree, node, labels[labelOf[box]]));
		child.boxes.push(box);
		if (tree.isInverted)
			child.sources.push(source);
		child.value += values[source];
	});
	node.children = [...byLabel.values()].filter(child => child.value);
	// The plain view keeps the order of the still picture: a frame's own samples, then by name.
	let start = node.start + (tree.isMerged ? 0 : sum(node.boxes, widths.own.value));

	if (tree.isMerged)
		node.children.sort((a, b) => b.value - a.value);
	for (const child of node.children) {
		child.start = start;
		start += child.value;
	}
	return node.children;
}

// Visits nodes from the left, each before its children, which are skipped if visit() says false.
function walk(root, visit) {
	for (const waiting = [root]; waiting.length;) {
		const node = waiting.pop();

		if (visit(node) === false)
			continue;
		for (let children = childrenOf(node), i = children.length; i--;)
			waiting.push(children[i]);
	}
}

// Calls visit() for each box whose own samples are among those of the node.
function forSampled({tree, sources}, visit) {
	for (const source of sources) {
		const past = tree.part === 'own' ? source + 1 : end[source];

		for (let box = source; box < past; box++)
			visit(box);
	}
}

function pathOf(node) {
	const keys = [];

	for (; node.parent; node = node.parent)
		keys.push(node.label.key);
	return keys.reverse();
}

// Goes as far along the keys as the tree does.
function followPath(node, keys) {
	for (const key of keys) {
		const child = findByKey(childrenOf(node), key, ({label}) => label);

		if (!child)
			break;
		node = child;
	}
	return node;
}

// The trees of a view. One function's view has two, which share their root's row.
function treesOf(view, label) {
	if (view === 'bottom-up')
		return [newTree(labels.at(-1), leaves(), {isInverted: true, part: 'own'})];
	if (view !== 'function')
		return [newTree(labels.at(-1), [0], {isMerged: false})];
	return [false, true].map(isInverted => newTree(label, boxesOf(label).outermost, {isInverted}));
}
