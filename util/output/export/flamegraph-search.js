// SPDX-License-Identifier: GPL-2.0-only
// Which frames match a search, and how much they weigh.

const PATTERN_MS = 2000;
// Null while nothing is searched for. Else .labels says which labels match; and for each box,
// .before says how many earlier boxes do, and .within whether it or one of its callers does.
let matches = null;
let patternWorker = null;

// This runs in a worker, since only a worker can be stopped while a pattern backtracks.
function servePattern() {
	onmessage = ({data: {pattern, names}}) => {
		postMessage('started');
		postMessage(Uint8Array.from(names, name => pattern.test(name)));
	};
}

function stopPattern() {
	patternWorker?.terminate();
	clearTimeout(patternWorker?.timer);
	patternWorker = null;
}

function matchPattern(pattern, answer) {
	const finish = (found, problem) => {
		stopPattern();
		answer(found, problem);
	};

	servePattern.url ??= URL.createObjectURL(new Blob([`(${servePattern})()`]));
	const worker = patternWorker = new Worker(servePattern.url);

	worker.onerror = () => finish(null, 'This page may not run patterns here');
	worker.onmessage = ({data}) => {
		if (worker !== patternWorker)
			return;
		if (data !== 'started')
			finish(data);
		else
			worker.timer = setTimeout(finish, PATTERN_MS, null,
				'The pattern takes too long; try it without nested repeats');
	};
	worker.postMessage({pattern, names: labels.map(({name}) => name)});
}

// Calls answer() with a flag for each label, or with null and the reason. For a pattern that
// happens later, unless another search comes first. Capitals make a search mind case.
function matchNames(text, isPattern, answer) {
	const letters = isPattern ? text.replace(/\\./g, '') : text;
	const mindsCase = letters !== letters.toLowerCase();
	let pattern;

	stopPattern();
	if (!isPattern || !text)
		return answer(labels.map(({name}) => (mindsCase ? name : name.toLowerCase()).includes(text)));
	try {
		pattern = new RegExp(text, mindsCase ? '' : 'i');
	} catch (error) {
		return answer(null, `Invalid pattern: ${error.message.split(': ').at(-1)}`);
	}
	matchPattern(pattern, answer);
}

function setMatches(flags) {
	matches = flags && {
		labels: flags, before: new Uint32Array(capacity + 1), within: new Uint8Array(capacity),
	};
	for (let box = 1; flags && box < capacity; box++) {
		matches.before[box + 1] = matches.before[box] + flags[labelOf[box]];
		matches.within[box] = flags[labelOf[box]] || matches.within[parentOf[box]];
	}
}

function isMatch({label}) {
	return Boolean(matches.labels[label.number]);
}

// Whether the node matches, or one that grows from it.
function holdsMatch(node) {
	if (node.searched !== matches) {
		node.searched = matches;
		node.holdsMatch = node.boxes.some(box => node.tree.isInverted ? matches.within[box] :
			matches.before[end[box]] > matches.before[box]);
	}
	return node.holdsMatch;
}

// Of the node's samples, those with a match anywhere in their stack, and those that stop in one.
// Thin frames may hide more of both, unless the node is the whole profile, whose leaves are known.
function weighMatches(node) {
	const own = widths.own.value, result = {total: 0, self: 0};

	forSampled(node, box => {
		result.total += matches.within[box] * own[box];
		result.self += matches.labels[labelOf[box]] * own[box];
	});
	if (node.label.isRoot)
		result.self = sum(leaves().filter(box => matches.labels[labelOf[box]]), own);
	result.total = Math.max(result.total, result.self);
	return result;
}

// The matches nearest to the roots, the widest first. A tree of callers can have millions of
// nodes, so there it leaves out those that are too thin to see.
function listMatches(trees) {
	const found = [];

	for (const {root, isInverted} of trees) {
		walk(root, node => {
			if (!holdsMatch(node) || (isInverted && node.depth > 1 && node.value < root.value / 2000))
				return false;
			if (!isMatch(node) || (!node.parent && trees[0].root !== node))
				return true;
			found.push(node);
			return !node.parent;
		});
	}
	return found.sort((a, b) => b.value - a.value);
}
