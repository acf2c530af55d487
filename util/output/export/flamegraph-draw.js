// SPDX-License-Identifier: GPL-2.0-only
// The canvas. Only what is in view and wide enough to see gets drawn.

const ROW = 19, MARGIN = 12, ZOOM_MS = 180, MAX_NAME = 600;
const state = {
	trees: [],		// each also has .left and .span, the values in view, and .step in pixels
	focus: null,		// the node that was zoomed to last
	hovered: null,
	selected: null,		// by the arrow keys, or by a click
	isKeyed: false,		// the arrow keys were used since the mouse last moved
	isFlipped: false,
	kind: -1,		// chosen in the legend
};
// The roots' row lies at .origin of the scrolled sheet. A resize keeps it .offset below the point
// that lies .anchor of the way down the window.
const sheet = {origin: 0, anchor: 1, offset: 0, height: 0};
let frame = 0, zoomBegan = null;

function graphWidth() {
	return byId('scroller').clientWidth - 2 * MARGIN;
}

function rowTop(tree, depth) {
	return sheet.origin + depth * tree.step - byId('scroller').scrollTop;
}

// Calls visit() for the nodes that reach into a span of values, as walk() does.
function forVisible(tree, left, span, visit) {
	walk(tree.root, node =>
		node.start < left + span && node.start + node.value > left && visit(node));
}

function countRows(tree) {
	const {start, value} = tree.focus;
	let rows = 0;

	forVisible(tree, start, value, node => {
		if (node.value < value / 1500)
			return false;
		rows = Math.max(rows, node.depth);
	});
	return rows;
}

function noteScroll() {
	const {scrollTop, clientHeight} = byId('scroller');

	// While the window changes its size, the browser scrolls by itself.
	if (clientHeight === sheet.height)
		sheet.offset = sheet.origin - scrollTop - sheet.anchor * clientHeight;
}

// Makes the sheet as tall as the zoomed graph. Callers lie below their callees, unless flipped.
function fitSheet() {
	const scroller = byId('scroller'), canvas = byId('canvas'), height = scroller.clientHeight;
	let above = 0, below = 0;

	for (const tree of state.trees) {
		tree.step = tree.isInverted === state.isFlipped ? -ROW : ROW;
		if (tree.step < 0)
			above = countRows(tree) * ROW;
		else
			below = countRows(tree) * ROW;
	}
	const needed = above + ROW + below + 2 * MARGIN;

	sheet.anchor = state.trees.length > 1 ? 0.5 : Number(state.trees[0].step < 0);
	sheet.origin = MARGIN + above + Math.round(Math.max(height - needed, 0) * sheet.anchor);
	sheet.height = height;
	byId('sheet').style.height = `${Math.max(height, needed)}px`;
	canvas.width = scroller.clientWidth * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	canvas.style.width = `${scroller.clientWidth}px`;
	canvas.style.height = `${height}px`;
	scroller.scrollTop = sheet.origin - sheet.offset - sheet.anchor * height;
	draw();
}

function scrollSheet(pixels) {
	byId('scroller').scrollTop += pixels;
	noteScroll();
	drawSoon();
}

// Leaves two thirds of the window to what grows from the zoomed frame.
function scrollToFocus() {
	const {tree, depth} = state.focus;
	const down = !depth ? sheet.anchor : tree.step < 0 ? 2 / 3 : 1 / 3;

	scrollSheet(rowTop(tree, depth) - down * sheet.height + (depth ? 0 : (down - 0.5) * 4 * ROW));
}

function scrollIntoView({tree, depth}) {
	const top = rowTop(tree, depth);

	scrollSheet(Math.min(top - MARGIN, 0) + Math.max(top + ROW + MARGIN - sheet.height, 0));
}

// Ever shorter forms of a Java method, whose class and name are the last to go; or null.
function shorterJavaNames(name) {
	const parts = /^(?:\S+ )?((?:[\w$]+\.)*)([\w$/]+)\.([\w$<>]+)\(([^()]*)\)(.*)$/.exec(name);

	if (!parts)
		return null;
	const [, packages, owner, method, parameters, tier] = parts;
	const call = `${owner}.${method}(${parameters.replace(/(?:[\w$]+\.)+/g, '')})`;
	const forms = [packages + call + tier];

	for (let rest = packages; rest;) {
		rest = rest.slice(rest.indexOf('.') + 1);
		forms.push(`…${rest}${call}${tier}`);
	}
	return [...forms, call, `${owner}.${method}`, `…${method}`];
}

// Ever shorter forms of any other name: without folders, and without more and more namespaces.
function shorterNames(name) {
	const forms = [];
	let rest = name.replace(/(^|[ :])(?:[\w.@~-]*\/){2,}(?=[^/ ]+(?: |$))/g, '$1');

	forms.push(rest, rest = rest.replace(/^JS:/, ''));
	for (let scope; (scope = /^(?:[A-Za-z_]\w+|\(anonymous namespace\))::/.exec(rest));) {
		rest = rest.slice(scope[0].length);
		forms.push(`…${rest}`);
	}
	return forms;
}

function captionsOf(context, {name}) {
	const whole = name.slice(0, MAX_NAME);
	const forms = [whole, ...shorterJavaNames(whole) ?? shorterNames(whole)];

	return forms.map(text => ({text, width: context.measureText(text).width}));
}

function drawCaption(context, label, x, y, room) {
	label.captions ??= captionsOf(context, label);
	const {text, width} = label.captions.find(form => form.width <= room) ?? label.captions.at(-1);
	const cut = length => `${text.slice(0, length).replace(/^…/, '')}…`;
	let length = Math.floor(text.length * room / width);

	while (width > room && length > 1 && context.measureText(cut(length)).width > room)
		length--;
	context.fillText(width > room ? cut(length) : text, x, y + 13);
}

// Where the node's left and right edges lie on the canvas, on whole pixels of the screen.
function edgesOf({tree, start, value}, width = graphWidth()) {
	const snap = at => MARGIN + Math.round(Math.min(Math.max((at - tree.left) / tree.span, 0), 1) *
		width * devicePixelRatio) / devicePixelRatio;

	return [snap(start), snap(start + value)];
}

function drawNode(context, theme, node, x, y, full, isSliver) {
	const {label, tree} = node, drawn = full > 2 ? full - 1 : full, isLit = !matches || isMatch(node);

	context.globalAlpha = isSliver || node.depth < tree.focus.depth ? 0.55 : 1;
	context.fillStyle = !isLit ? theme.dimmed : before ? changeColour(node) : label.colour;
	context.fillRect(x, y, drawn, ROW - 1);
	context.globalAlpha = 1;
	if (full > 26) {
		context.fillStyle = isLit ? '#14171c' : theme.faint;
		drawCaption(context, label, x + 4, y, full - 8);
	}
	const isCentre = state.trees.length > 1 && !node.depth;

	if (node === state.selected || isCentre) {
		context.strokeStyle = node === state.selected ? theme.accent : theme.ink;
		context.lineWidth = 2;
		context.strokeRect(x + 1, y + 1, Math.max(drawn - 2, 0), ROW - 3);
		context.lineWidth = 1;
	} else if (full > 2 && label === state.hovered?.label) {
		context.strokeStyle = node === state.hovered ? theme.ink : theme.faint;
		context.strokeRect(x + 0.5, y + 0.5, drawn - 1, ROW - 2);
	}
}

function drawTree(context, theme, tree) {
	const width = graphWidth(), first = rowTop(tree, 0), lastMarks = [];

	forVisible(tree, tree.left, tree.span, node => {
		const y = first + node.depth * tree.step;
		const [x, right] = edgesOf(node, width), full = right - x;
		const isSliver = node.value * width < tree.span;

		if (y < -ROW || y > sheet.height)
			return y > sheet.height === tree.step < 0 && (full > 0 || Boolean(matches && holdsMatch(node)));
		// A match that is too narrow to see gets a mark.
		if (matches && isSliver && (isMatch(node) || !full) && holdsMatch(node)) {
			if (lastMarks[node.depth] !== x) {
				context.fillStyle = theme.accent;
				context.fillRect(x, y, 1, ROW - 1);
			}
			lastMarks[node.depth] = x;
			return false;
		}
		// One sliver stands for all in its pixel. Left out, they would pass for the caller's time.
		if (!full)
			return false;
		if (node.depth || tree === state.trees[0])
			drawNode(context, theme, node, x, y, full, isSliver);
	});
}

function draw() {
	const canvas = byId('canvas'), context = canvas.getContext('2d'), style = getComputedStyle(canvas);
	const theme = Object.fromEntries(['ink', 'faint', 'dimmed', 'accent']
		.map(name => [name, style.getPropertyValue(`--${name}`)]));

	context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	context.clearRect(0, 0, canvas.clientWidth, sheet.height);
	context.font = `12px ${style.fontFamily}`;
	for (const tree of state.trees)
		drawTree(context, theme, tree);
}

// Makes each tree's view glide to its focus. A new tree starts there.
function startZoom() {
	const isInstant = matchMedia('(prefers-reduced-motion)').matches;

	for (const tree of state.trees) {
		if (isInstant || !tree.span) {
			tree.left = tree.focus.start;
			tree.span = tree.focus.value;
		}
		tree.from = {left: tree.left, span: tree.span};
	}
	zoomBegan = performance.now();
	drawSoon();
}

function continueZoom(time) {
	const rest = (1 - Math.min(Math.max(time - zoomBegan, 0) / ZOOM_MS, 1)) ** 3;

	for (const tree of state.trees) {
		const {start, value} = tree.focus;

		tree.left = start + (tree.from.left - start) * rest;
		tree.span = value + (tree.from.span - value) * rest;
	}
	if (state.trees.some(({left, span, focus}) => left !== focus.start || span !== focus.value)) {
		drawSoon();
	} else {
		zoomBegan = null;
		showTip();
	}
}

function drawSoon() {
	frame ||= requestAnimationFrame(time => {
		frame = 0;
		if (zoomBegan !== null)
			continueZoom(time);
		draw();
	});
}

function nodeAt({clientX, clientY}) {
	const corner = byId('canvas').getBoundingClientRect(), width = graphWidth();
	const across = (clientX - corner.left - MARGIN) / width;
	let found = null;

	for (const tree of across < 0 || across >= 1 ? [] : state.trees) {
		const {start, value} = tree.focus;
		const depth = Math.floor((clientY - corner.top - rowTop(tree, 0)) / ROW) * Math.sign(tree.step);

		forVisible(tree, start + across * value, value / width / 16, node => {
			if (node.depth === depth)
				found ??= node;
			return node.depth < depth;
		});
	}
	return found;
}

// The next node in the same row, to the left (-1) or to the right (1); or undefined.
function nodeBeside(node, direction) {
	const {tree, depth} = node, row = [];

	forVisible(tree, tree.focus.start, tree.focus.value, other => {
		if (other.depth === depth)
			row.push(other);
		return other.depth < depth;
	});
	return row[row.indexOf(node) + direction];
}

// The node one row up (-1) or down (1) the screen: its parent or its widest child; or undefined.
function nodeBeyond(node, direction) {
	const growsThere = tree => Math.sign(tree.step) === direction;

	if (!node.parent)
		node = state.trees.find(growsThere)?.root ?? node;
	if (!growsThere(node.tree))
		return node.depth === 1 ? state.trees[0].root : node.parent;
	const {start, value} = node.tree.focus;
	const inView = child => child.start < start + value && child.start + child.value > start;

	return childrenOf(node).filter(inView).sort((a, b) => b.value - a.value)[0];
}
