// SPDX-License-Identifier: GPL-2.0-only
// Replaces the still picture by one to explore. Only what is in view and wide enough to see gets
// drawn, so the number of stacks hardly matters. Text from the recording never becomes markup.
'use strict';

const ROW = 19, MARGIN = 12, ZOOM_MS = 180, MAX_NAME = 600;
const byId = id => document.getElementById(id);
const profile = JSON.parse(byId('profile').textContent);
const labels = profile.labels.map(([name, module, kind, colour]) =>
	({name, module: profile.modules[module], kind, colour}));
labels.push({name: 'all', module: '', kind: 0, colour: profile.kinds[0][1], isRoot: true});

// Box 0 is the root. The boxes that box i calls, directly or not, are those before end[i].
const FIELDS = 5, size = profile.boxes.length / FIELDS + 1;
const [depth, labelOf, lineOf, parentOf, end] = Array.from({length: 5}, () => new Uint32Array(size));
const [ownCount, ownPeriod, count, period, start] =
	Array.from({length: 5}, () => new Float64Array(size));
const [own, value] = profile.byCount ? [ownCount, count] : [ownPeriod, period];

const state = {
	focus: 0, hovered: -1, rootOnTop: false,
	left: 0, span: 1,	// the values in view, which move during a zoom
	kind: -1,		// chosen in the legend
	matches: null,		// for each label, whether it matches
	matchedBefore: null,	// for each box, how many before it do
};
let frame = 0, animation = null, pointer = null;

function loadBoxes() {
	const fields = profile.boxes, lastAt = [0];

	labelOf[0] = labels.length - 1;
	for (let box = 1, at = 0; box < size; box++, at += FIELDS) {
		depth[box] = fields[at] + 1;
		labelOf[box] = fields[at + 1];
		lineOf[box] = fields[at + 2];
		count[box] = ownCount[box] = fields[at + 3];
		period[box] = ownPeriod[box] = fields[at + 4];
		start[box] = start[box - 1] + own[box - 1];
		parentOf[box] = lastAt[depth[box] - 1];
		lastAt[depth[box]] = box;
	}
	for (let box = size - 1; box > 0; box--) {
		const caller = parentOf[box];

		end[box] ||= box + 1;
		end[caller] ||= end[box];
		count[caller] += count[box];
		period[caller] += period[box];
	}
}

function element(tag, properties = {}, ...children) {
	const made = document.createElementNS('http://www.w3.org/1999/xhtml', tag);

	made.append(...children);
	return Object.assign(made, properties);
}

function swatch(kind) {
	return element('i', {style: `background: ${profile.kinds[kind][1]}`});
}

function percent(part, whole) {
	return `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;
}

function samples(number) {
	return `${number.toLocaleString('en')} sample${number === 1 ? '' : 's'}`;
}

function amount(number) {
	if (!profile.isTime)
		return `${number.toLocaleString('en')} event${number === 1 ? '' : 's'}`;
	return number >= 1e9 ? `${(number / 1e9).toFixed(2)} s` : `${(number / 1e6).toFixed(2)} ms`;
}

function buildPage() {
	const svg = document.documentElement;
	const holder = document.createElementNS(svg.namespaceURI, 'foreignObject');
	const div = (id, ...children) => element('div', {id}, ...children);
	const filtered = value[0] < profile.recorded ?
		` · filtered to ${percent(value[0], profile.recorded)} of the recording` : '';

	holder.append(div('page',
		div('top',
			div('bar', div('title', svg.querySelector('title').textContent),
				div('summary', `${samples(count[0])} of ${profile.event} · ` +
					amount(period[0]) + filtered),
				div('matched'),
				element('input', {id: 'search', type: 'search', spellcheck: false,
					placeholder: 'Search: text or regular expression'}),
				element('button', {id: 'reset'}, 'Reset zoom'),
				element('button', {id: 'flip', title: 'Turn upside down'}, 'Flip')),
			div('legend')),
		div('scroller', div('sheet', element('canvas', {id: 'canvas'}))),
		div('hint', 'Click to zoom · Esc to go back · / to search · ' +
			'Enter for the next match · Click a colour to mark its frames'),
		element('div', {id: 'tip', hidden: true})));
	svg.removeAttribute('viewBox');
	for (const node of [svg, holder]) {
		node.setAttribute('width', '100%');
		node.setAttribute('height', '100%');
	}
	byId('still').replaceWith(holder);
}

// Calls visit() for the boxes that reach into the view and are at least minimum wide.
function forVisible(left, span, minimum, visit) {
	for (let box = 0; box < size && start[box] < left + span;) {
		const shows = value[box] >= minimum && start[box] + value[box] > left;

		box = shows && visit(box) !== false ? box + 1 : end[box];
	}
}

function graphWidth() {
	return byId('scroller').clientWidth - 2 * MARGIN;
}

function rowTop(row) {
	const scroller = byId('scroller');

	return (state.rootOnTop ? MARGIN + row * ROW :
		scroller.scrollHeight - MARGIN - (row + 1) * ROW) - scroller.scrollTop;
}

// Makes the sheet as tall as the zoomed graph, and scrolls so that the zoomed box shows.
function fitSheet() {
	const scroller = byId('scroller'), canvas = byId('canvas'), {focus} = state;
	const height = scroller.clientHeight;
	let rows = 0;

	forVisible(start[focus], value[focus], value[focus] / graphWidth(), box => {
		rows = Math.max(rows, depth[box] + 1);
	});
	const sheetHeight = Math.max(height, rows * ROW + 2 * MARGIN);
	const fromRoot = Math.max(0, depth[focus] * ROW - height / 3);

	byId('sheet').style.height = `${sheetHeight}px`;
	scroller.scrollTop = state.rootOnTop ? fromRoot : sheetHeight - height - fromRoot;
	canvas.width = scroller.clientWidth * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	canvas.style.width = `${scroller.clientWidth}px`;
	canvas.style.height = `${height}px`;
	draw();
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

function draw() {
	const canvas = byId('canvas'), context = canvas.getContext('2d');
	const theme = getComputedStyle(canvas), {left, span, matches, matchedBefore} = state;
	const [ink, faint, dimmed, accent] =
		['--ink', '--faint', '--dimmed', '--accent'].map(name => theme.getPropertyValue(name));
	const width = graphWidth(), scale = width / span, height = canvas.clientHeight;
	const first = rowTop(0), step = state.rootOnTop ? ROW : -ROW;
	const ratio = devicePixelRatio, lastMarks = [];
	const snap = x => Math.round(Math.min(Math.max(x, 0), width) * ratio) / ratio + MARGIN;

	context.setTransform(ratio, 0, 0, ratio, 0, 0);
	context.clearRect(0, 0, canvas.clientWidth, height);
	context.font = `12px ${theme.fontFamily}`;
	forVisible(left, span, 0, box => {
		const y = first + depth[box] * step;

		if (y < -ROW || y > height)
			return y > height !== state.rootOnTop;
		const x = snap((start[box] - left) * scale);
		const full = snap((start[box] + value[box] - left) * scale) - x;
		const isSliver = value[box] * scale < 1, isLit = !matches || matches[labelOf[box]];

		// A match that is too narrow to see gets a mark.
		if (matches && isSliver && (isLit || !full) && matchedBefore[end[box]] > matchedBefore[box]) {
			if (lastMarks[depth[box]] !== x) {
				context.fillStyle = accent;
				context.fillRect(x, y, 1, ROW - 1);
			}
			lastMarks[depth[box]] = x;
			return false;
		}
		// One sliver stands for all in its pixel. Left out, they would pass for the caller's time.
		if (!full)
			return false;
		const label = labels[labelOf[box]], drawn = full > 2 ? full - 1 : full;

		context.globalAlpha = isSliver || depth[box] < depth[state.focus] ? 0.55 : 1;
		context.fillStyle = isLit ? label.colour : dimmed;
		context.fillRect(x, y, drawn, ROW - 1);
		context.globalAlpha = 1;
		if (full > 26) {
			context.fillStyle = isLit ? '#14171c' : faint;
			drawCaption(context, label, x + 4, y, full - 8);
		}
		if (state.hovered >= 0 && full > 2 && labelOf[box] === labelOf[state.hovered]) {
			context.strokeStyle = box === state.hovered ? ink : faint;
			context.strokeRect(x + 0.5, y + 0.5, drawn - 1, ROW - 2);
		}
	});
}

function drawSoon() {
	frame ||= requestAnimationFrame(now => {
		frame = 0;
		if (animation) {
			const done = Math.min(Math.max(now - animation.began, 0) / ZOOM_MS, 1);
			const rest = (1 - done) ** 3, {focus} = state;

			state.left = start[focus] + (animation.left - start[focus]) * rest;
			state.span = value[focus] + (animation.span - value[focus]) * rest;
			if (done < 1) {
				drawSoon();
			} else {
				animation = null;
				hover();
			}
		}
		draw();
	});
}

function boxAt({clientX, clientY}) {
	const corner = byId('canvas').getBoundingClientRect(), {focus} = state;
	const across = (clientX - corner.left - MARGIN) / graphWidth();
	const down = Math.floor((clientY - corner.top - rowTop(0)) / ROW);
	const row = state.rootOnTop ? down : -down;
	let found = -1;

	if (across < 0 || across >= 1)
		return found;
	forVisible(start[focus] + across * value[focus], value[focus] / graphWidth() / 16, 0, box => {
		if (depth[box] === row && found < 0)
			found = box;
		return depth[box] < row;
	});
	return found;
}

function describe(box) {
	const label = labels[labelOf[box]], zoomed = depth[box] > depth[state.focus] && state.focus;
	const row = (title, counted, summed, weight) => element('tr', {}, element('th', {}, title),
		...[percent(weight, value[0]), samples(counted), amount(summed),
			...zoomed ? [`${percent(weight, value[state.focus])} of the zoom`] : []]
			.map(text => element('td', {}, text)));
	const place = [profile.kinds[label.kind][0], label.module].filter(Boolean).join(' · ');

	return [
		element('div', {id: 'tip-name'}, label.name.slice(0, MAX_NAME)),
		element('div', {id: 'tip-place', hidden: !box}, swatch(label.kind), place,
			element('div', {id: 'tip-line'}, profile.lines[lineOf[box]])),
		element('table', {}, row('Total', count[box], period[box], value[box]),
			row('Self', ownCount[box], ownPeriod[box], own[box])),
	];
}

function hover() {
	const tip = byId('tip'), box = pointer ? boxAt(pointer) : -1;

	if (box !== state.hovered)
		drawSoon();
	state.hovered = box;
	tip.hidden = box < 0;
	byId('canvas').style.cursor = box < 0 ? '' : 'pointer';
	if (box < 0)
		return;
	tip.replaceChildren(...describe(box));
	const x = Math.min(pointer.clientX + 14, innerWidth - tip.offsetWidth - 8);
	const below = pointer.clientY + 20, fits = below + tip.offsetHeight < innerHeight;

	tip.style.translate = `${x}px ${fits ? below : pointer.clientY - tip.offsetHeight - 14}px`;
}

// The outermost matches within a box: a stack with several counts once.
function matchesIn(outer) {
	const found = [];

	for (let box = outer; box < end[outer];) {
		const isMatch = state.matches[labelOf[box]];

		if (isMatch)
			found.push(box);
		box = isMatch || state.matchedBefore[end[box]] === state.matchedBefore[box] ?
			end[box] : box + 1;
	}
	return found;
}

function showShares() {
	const {focus, matches} = state, sums = new Float64Array(profile.kinds.length);
	const share = box => percent(matchesIn(box).reduce((sum, at) => sum + value[at], 0), value[box]);

	byId('matched').textContent = !matches ? '' : !state.matchedBefore[size] ? 'No match' :
		`Matched ${share(0)}${focus ? `, ${share(focus)} of the zoom` : ''}`;
	for (let box = focus; box < end[focus]; box++) {
		if (own[box])
			sums[labels[labelOf[box]].kind] += own[box];
	}
	for (const button of byId('legend').children) {
		button.lastChild.textContent = percent(sums[button.value], value[focus]);
		button.setAttribute('aria-pressed', +button.value === state.kind);
	}
}

// Capitals make a search mind case. "JS:*f" and "operator()" are found as they are typed.
function matcher(text) {
	const mindsCase = text !== text.toLowerCase();
	const holds = name => (mindsCase ? name : name.toLowerCase()).includes(text);

	try {
		const pattern = new RegExp(text, mindsCase ? '' : 'i');

		return labels.some(({name}) => holds(name)) ? holds : name => pattern.test(name);
	} catch {
		return holds;
	}
}

function search() {
	const text = byId('search').value, test = matcher(text), {kind} = state;

	state.matches = null;
	if (text || kind >= 0) {
		state.matches = Uint8Array.from(labels, label =>
			!label.isRoot && (kind < 0 || label.kind === kind) && test(label.name));
		state.matchedBefore = new Uint32Array(size + 1);
		for (let box = 0; box < size; box++)
			state.matchedBefore[box + 1] = state.matchedBefore[box] + state.matches[labelOf[box]];
	}
	showShares();
	drawSoon();
}

// The zoom lives in the address, so that it can be shared and the browser's Back undoes it.
function zoom(box) {
	if (box !== state.focus && value[box])
		location.hash = box;
}

function followAddress(isFirst) {
	const box = Number(location.hash.slice(1));
	const isInstant = isFirst || matchMedia('(prefers-reduced-motion)').matches;

	state.focus = value[box] ? box : 0;
	if (isInstant) {
		state.left = start[state.focus];
		state.span = value[state.focus];
	}
	animation = {left: state.left, span: state.span, began: isInstant ? -Infinity : performance.now()};
	byId('reset').disabled = !state.focus;
	showShares();
	fitSheet();
	drawSoon();
}

function zoomToMatch(step) {
	const found = state.matches ? matchesIn(0).sort((a, b) => value[b] - value[a]) : [];
	const at = found.indexOf(state.focus);

	if (found.length)
		zoom(found[at < 0 ? 0 : (at + step + found.length) % found.length]);
}

function onKey(event) {
	const input = byId('search'), isTyping = event.target === input;

	if (event.key === 'f' && (event.ctrlKey || event.metaKey) || event.key === '/' && !isTyping) {
		event.preventDefault();
		input.focus();
		input.select();
	} else if (event.key === 'Enter' && event.target.localName !== 'button') {
		zoomToMatch(event.shiftKey ? -1 : 1);
	} else if (event.key === 'Escape' && state.matches && (isTyping || !state.focus)) {
		input.value = '';
		input.blur();
		state.kind = -1;
		search();
	} else if (event.key === 'Escape') {
		zoom(0);
	}
}

function listen() {
	const canvas = byId('canvas'), used = new Set(labels.map(({kind}) => kind));

	profile.kinds.forEach(([name], kind) => {
		if (!kind || !used.has(kind))
			return;
		byId('legend').append(element('button', {
			value: kind,
			title: 'The share of samples that stop in such a frame',
			onclick() {
				state.kind = state.kind === kind ? -1 : kind;
				search();
			},
		}, swatch(kind), `${name} `, element('span')));
	});
	canvas.onmousemove = canvas.onmouseleave = event => {
		pointer = event.type === 'mousemove' ? event : null;
		hover();
	};
	canvas.onclick = event => zoom(boxAt(event));
	byId('scroller').onscroll = () => {
		hover();
		drawSoon();
	};
	byId('search').oninput = search;
	byId('reset').onclick = () => zoom(0);
	byId('flip').onclick = () => {
		state.rootOnTop = !state.rootOnTop;
		fitSheet();
	};
	addEventListener('keydown', onKey);
	addEventListener('hashchange', () => followAddress(false));
	matchMedia('(prefers-color-scheme: dark)').onchange = drawSoon;
	new ResizeObserver(fitSheet).observe(byId('scroller'));
}

loadBoxes();
buildPage();
listen();
followAddress(true);
