// SPDX-License-Identifier: GPL-2.0-only
// Replaces the still picture by a page to explore: its controls, its keys and its address.

const VIEWS = {'top-down': 'Top down', 'bottom-up': 'Bottom up', function: 'Callers and callees'};
// These parts of the address say which frame is zoomed to. The others say how it is shown.
const PLACE = ['view', 'function', 'callers', 'path'];
const trail = [];	// the places that Esc goes back to
let address = new URLSearchParams(), followedHash = null;
let pointer = null;	// where the mouse is, unless a key was used since

function buildPage() {
	const svg = document.documentElement;
	const holder = document.createElementNS(svg.namespaceURI, 'foreignObject');
	const div = (id, ...children) => element('div', {id}, ...children);
	const status = id => element('div', {id, role: 'status'});
	const button = (id, text, title, onclick) => element('button', {id, title, onclick}, text);
	const views = Object.entries(VIEWS).map(([view, text]) =>
		button(view, text, `Key: ${view[0]}`, () => showView(view)));

	holder.append(div('page',
		div('top',
			div('heading', div('title', svg.querySelector('title').textContent),
				div('summary', summaryText())),
			div('bar', div('views', ...views),
				button('flip', 'Flip', 'Turn upside down', () => toggle('flip')),
				...before ? [button('old', 'Old widths', 'Shows what is gone', () => toggle('old'))] : [],
				button('reset', 'Reset zoom', '', () => zoom(state.trees[0].root)),
				div('finder',
					element('input', {id: 'search', type: 'search', spellcheck: false,
						placeholder: 'Search', ariaLabel: 'Search'}),
					button('pattern', 'Pattern', 'Take the search as a regular expression',
						() => toggle('pattern')))),
			div('legend'),
			div('results', status('notice'), status('matched'), status('position'))),
		div('scroller', div('sheet', element('canvas', {
			id: 'canvas', tabIndex: 0, role: 'application', ariaLabel: 'Flame graph; use the arrow keys',
		}))),
		div('bottom',
			div('chosen', button('copy', 'Copy name', 'Key: c', () => copyName(chosenNode())), div('name')),
			div('hint', 'Click or Enter to zoom · Esc to go back · Arrows to move · / to search · ' +
				'n for the next match · f for callers and callees · c to copy')),
		element('div', {id: 'tip', hidden: true, role: 'status'})));
	svg.removeAttribute('viewBox');
	for (const node of [svg, holder]) {
		node.setAttribute('width', '100%');
		node.setAttribute('height', '100%');
	}
	byId('still').replaceWith(holder);
}

function buildLegend() {
	const used = new Set(labels.map(({kind}) => kind)), legend = byId('legend');

	if (before) {
		const [same, more, less] = profile.old.colours.map(colour => swatch(blend(colour, 0, 0)));

		legend.append(element('div', {}, more, 'More'), element('div', {}, less, 'Less'),
			element('div', {}, same, 'Within noise'));
		return;
	}
	legend.append(element('span', {id: 'legend-title'}));
	profile.kinds.forEach(([name, colour], kind) => {
		if (!kind || !used.has(kind))
			return;
		legend.append(element('button', {
			value: kind,
			title: 'The share of samples that stop in such a frame. A click marks them.',
			onclick() {
				state.kind = state.kind === kind ? -1 : kind;
				search();
			},
		}, swatch(colour), `${name} `, element('span')));
	});
}

function showShares() {
	const {focus} = state;

	byId('matched').textContent = matches ? matchedText(focus) : '';
	showPosition();
	if (before)
		return;
	const sums = weighKinds(focus);

	byId('legend-title').textContent =
		`Self, ${focus.label.isRoot ? 'whole profile' : focus.depth ? 'zoom' : 'function'}:`;
	for (const button of byId('legend').querySelectorAll('button')) {
		button.lastChild.textContent = percent(sums[button.value], focus.value);
		button.hidden = +button.value === thinLabel?.kind && !sums[button.value];
		button.ariaPressed = +button.value === state.kind;
	}
}

function showPosition() {
	const list = matches?.trees === state.trees ? matches.list : [], at = list.indexOf(state.focus);

	byId('position').textContent = at < 0 ? '' : `${at + 1} of ${list.length}`;
}

// The frame that the buttons act on. Keys prefer the one under the mouse.
function chosenNode() {
	return state.selected ?? state.focus;
}

function select(node) {
	state.selected = node;
	byId('name').textContent = chosenNode().label.name;
	byId('copy').textContent = 'Copy name';
	byId('function').disabled = chosenNode().label.isRoot;
	drawSoon();
}

// Shows the details of the frame under the mouse or, if keys were used last, of the selected one.
function showTip() {
	const tip = byId('tip'), canvas = byId('canvas'), hovered = pointer && nodeAt(pointer);
	const node = pointer ? hovered : canvas.matches(':focus') && state.isKeyed && state.selected;

	if (hovered !== state.hovered)
		drawSoon();
	state.hovered = hovered;
	canvas.style.cursor = hovered ? 'pointer' : '';
	tip.hidden = !node;
	if (!node)
		return;
	tip.replaceChildren(...describe(node));
	const {clientX, clientY} = pointer ?? {
		clientX: edgesOf(node)[0],
		clientY: canvas.getBoundingClientRect().top + rowTop(node.tree, node.depth) + ROW / 2,
	};
	const x = Math.min(clientX + 14, innerWidth - tip.offsetWidth - 4), below = clientY + 20;
	const y = below + tip.offsetHeight < innerHeight ? below : clientY - tip.offsetHeight - 14;

	tip.style.translate = `${Math.max(x, 0)}px ${Math.max(y, 0)}px`;
}

async function copyName(node) {
	select(node);
	try {
		await navigator.clipboard.writeText(node.label.name);
		byId('copy').textContent = 'Copied';
	} catch {
		// Browsers keep the clipboard from pages that come over plain HTTP.
		getSelection().selectAllChildren(byId('name'));
		byId('copy').textContent = 'Press Ctrl-C';
	}
}

function search() {
	const text = address.get('search') ?? '', {kind} = state;
	const show = (found, problem) => {
		const isWanted = label => !label.isRoot && found[label.number] &&
			(kind < 0 ? label !== thinLabel : label.kind === kind);

		setMatches(found && (text || kind >= 0) ? Uint8Array.from(labels, isWanted) : null);
		showShares();
		byId('search').ariaInvalid = Boolean(problem);
		if (problem)
			byId('matched').textContent = problem;
		drawSoon();
	};

	matchNames(text, address.has('pattern'), show);
}

// The address holds all that is shown, so that a link can share it and the browser's Back works.
function placeOf(parameters) {
	return String(new URLSearchParams([...parameters].filter(([name]) => PLACE.includes(name))));
}

function goTo(place) {
	const rest = [...address].filter(([name]) => !PLACE.includes(name));

	location.hash = new URLSearchParams([...new URLSearchParams(place), ...rest]);
	followAddress();
}

function goOnTo(place) {
	if (String(new URLSearchParams(place)) === placeOf(address))
		return;
	trail.push(placeOf(address));
	goTo(place);
}

function placeOfNode(node) {
	const view = [...address].filter(([name]) => name === 'view' || name === 'function');
	const side = node.parent && node.tree !== state.trees[0] ? [['callers', '1']] : [];

	return [...view, ...side, ...pathOf(node).map(key => ['path', key])];
}

function zoom(node) {
	if (node)
		goOnTo(placeOfNode(node));
}

// Undoes the last zoom or change of view. After a link there is none, so it goes to the parent.
function goBack() {
	goTo(trail.pop() ?? (state.focus.parent ? placeOfNode(state.focus.parent) : ''));
}

function showView(view, {label} = chosenNode()) {
	if (view === 'function' && !label.isRoot)
		goOnTo([['view', view], ['function', label.key]]);
	else if (view !== 'function')
		goOnTo(view === 'top-down' ? [] : [['view', view]]);
}

// Changes a part of the address that Back is not meant to undo.
function setOption(name, value) {
	const changed = new URLSearchParams(address);

	if (value)
		changed.set(name, value);
	else
		changed.delete(name);
	location.replace(`#${changed}`);
	followAddress();
}

function toggle(name) {
	setOption(name, address.has(name) ? '' : '1');
}

// Returns what the address names and this profile lacks, if anything.
function buildTrees() {
	const key = address.get('function') ?? '', label = findByKey(labels.slice(0, -1), key);
	let view = Object.keys(VIEWS).find(name => name === address.get('view')) ?? 'top-down';

	widths = before && address.has('old') ? before : now;
	const isMissing = view === 'function' && !(label && sum(boxesOf(label).outermost, widths.total.value));

	if (isMissing)
		view = 'top-down';
	state.trees = treesOf(view, label);
	for (const name in VIEWS)
		byId(name).ariaPressed = name === view;
	return isMissing ? key : undefined;
}

function followPlace(needsTrees) {
	let missing = needsTrees ? buildTrees() : undefined;
	const path = address.getAll('path'), {root} = state.trees.at(address.has('callers') ? -1 : 0);

	state.focus = followPath(root, path);
	for (const tree of state.trees)
		tree.focus = tree === state.focus.tree ? state.focus : tree.root;
	missing ??= path[state.focus.depth];
	byId('notice').textContent = missing === undefined ? '' :
		`This profile has no “${missing.slice(0, MAX_NAME)}” there, so the nearest frame is shown`;
	byId('reset').disabled = !state.focus.parent;
	if (trail.at(-1) === placeOf(address))
		trail.pop();
	select(state.focus.label.isRoot ? null : state.focus);
	showShares();
	startZoom();
}

function followAddress() {
	const last = address, isFirst = followedHash === null;
	const changed = (...names) => isFirst || names.some(name => last.get(name) !== address.get(name));

	if (location.hash === followedHash)
		return;
	followedHash = location.hash;
	address = new URLSearchParams(followedHash.slice(1));
	const needsTrees = changed('view', 'function', 'old');
	const hasMoved = needsTrees || placeOf(last) !== placeOf(address);

	for (const name of ['flip', 'pattern', ...before ? ['old'] : []])
		byId(name).ariaPressed = address.has(name);
	state.isFlipped = address.has('flip');
	if (hasMoved)
		followPlace(needsTrees);
	if (changed('search', 'pattern')) {
		if (byId('search').value !== (address.get('search') ?? ''))
			byId('search').value = address.get('search') ?? '';
		search();
	}
	if (hasMoved || changed('flip')) {
		fitSheet();
		scrollToFocus();
	}
}

// A walk through the matches counts as one zoom, so Esc goes back to where it began.
function zoomToMatch(step) {
	if (matches && matches.trees !== state.trees)
		Object.assign(matches, {trees: state.trees, list: listMatches(state.trees)});
	const list = matches?.list ?? [], at = list.indexOf(state.focus);

	if (at >= 0)
		goTo(placeOfNode(list.at((at + step) % list.length)));
	else
		zoom(list.at(Math.min(step, 0)));
	showPosition();
}

function moveSelection(across, down) {
	const from = state.selected;
	const node = !from ? state.focus : across ? nodeBeside(from, across) : nodeBeyond(from, down);

	pointer = null;
	state.isKeyed = true;
	byId('canvas').focus({preventScroll: true});
	select(node ?? from);
	scrollIntoView(state.selected);
	showTip();
}

function clearSearch() {
	state.kind = -1;
	setOption('search', '');
	search();
}

function onSearchKey({key, shiftKey}) {
	if (key === 'Enter') {
		zoomToMatch(shiftKey ? -1 : 1);
	} else if (key === 'ArrowDown') {
		select(null);
		moveSelection(0, 1);
	} else if (key === 'Escape') {
		clearSearch();
		byId('canvas').focus({preventScroll: true});
	} else {
		return false;
	}
	return true;
}

const KEYS = {
	ArrowLeft: () => moveSelection(-1, 0),
	ArrowRight: () => moveSelection(1, 0),
	ArrowUp: () => moveSelection(0, -1),
	ArrowDown: () => moveSelection(0, 1),
	Enter: () => state.selected && state.selected !== state.focus ? zoom(state.selected) : zoomToMatch(1),
	Escape: () => placeOf(address) || trail.length ? goBack() : clearSearch(),
	'/': () => {
		byId('search').focus();
		byId('search').select();
	},
	n: () => zoomToMatch(1),
	N: () => zoomToMatch(-1),
	t: () => showView('top-down'),
	b: () => showView('bottom-up'),
	f: () => showView('function', state.hovered ?? chosenNode()),
	c: () => copyName(state.hovered ?? chosenNode()),
};

function actionFor({key, target, ctrlKey, metaKey, altKey}) {
	const isTyping = target === byId('search');

	if ((ctrlKey || metaKey) && key === 'f')
		return KEYS['/'];
	if ((ctrlKey || metaKey) && key === 'c' && !isTyping && getSelection().isCollapsed)
		return KEYS.c;
	if (ctrlKey || metaKey || altKey || (key === 'Enter' && target.localName === 'button'))
		return undefined;
	return isTyping ? onSearchKey : KEYS[key];
}

function listen() {
	const canvas = byId('canvas');

	canvas.onmousemove = canvas.onmouseleave = event => {
		pointer = event.type === 'mousemove' ? event : null;
		state.isKeyed = false;
		showTip();
	};
	canvas.onclick = event => zoom(nodeAt(event));
	canvas.onblur = showTip;
	byId('scroller').onscroll = () => {
		noteScroll();
		showTip();
		drawSoon();
	};
	byId('search').oninput = ({target}) => setOption('search', target.value);
	addEventListener('keydown', event => {
		const action = actionFor(event);

		if (action && action(event) !== false)
			event.preventDefault();
	});
	addEventListener('hashchange', followAddress);
	matchMedia('(prefers-color-scheme: dark)').onchange = drawSoon;
	new ResizeObserver(() => {
		fitSheet();
		showTip();
	}).observe(byId('scroller'));
}

loadBoxes();
makeKeys();
buildPage();
buildLegend();
listen();
followAddress();
