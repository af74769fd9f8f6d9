/* The short cut for votes that halve up to three axes, and leave the others alone. */
#include "../engine/view.h"
#include "labels.h"

INLINE void copy_ids(int bytes, Address to, ptrdiff_t to_step, Address from, ptrdiff_t from_step,
                     int64_t count, bool swap) {
    if (to_step == bytes && from_step == bytes && !swap)
        memcpy(at(to, 0), at(from, 0), count * bytes);
    else
        for (int64_t i = 0; i < count; i++)
            write_id(bytes, at(to, i * to_step),
                     in_order(bytes, read_id(bytes, at(from, i * from_step)), swap));
}

/* Takes rows that are short, strided or byte-swapped through buffers, a line at a time. */
INLINE void vote_staged(int bytes, Teller *teller, const EvenVoteJob *job) {
    const Vote *vote = teller->vote;
    const VoteAxis *along = &vote->axes[vote->row_axis];
    EvenVoteJob staged = {
        .to = (Address)teller->staged[MAX_EVEN_VOTERS],
        .rows = job->rows,
        .columns = job->columns,
        .count = max_int(job->count, vote->tier->vector_bytes / bytes),
        .lines = 1,
    };
    for (int64_t line = 0; line < job->lines; line++) {
        for (int r = 0; r < job->rows; r++) {
            staged.from[r] = (Address)teller->staged[r];
            copy_ids(bytes, staged.from[r], bytes, job->from[r] + line * job->from_step,
                     along->in_stride, job->count * job->columns, vote->call->input.swapped);
        }
        vote->tier->voters->vote_evenly(vote->type, &staged);
        copy_ids(bytes, job->to + line * job->to_step, along->out_stride, staged.to, bytes,
                 job->count, vote->call->output.swapped);
    }
}

void halve_lines(Teller *teller, Span lines) {
    const Vote *vote = teller->vote;
    const VoteAxis *along = &vote->axes[vote->row_axis], *down = along - 1;
    const int bytes = type_bytes(vote->type);
    EvenVoteJob job = {
        .columns = (int)along->step,
        .count = span_length(teller->strip),
        .from_step = down->count > 1 ? down->step * down->in_stride : 0,
        .to_step = down->out_stride,
    };
    job.ahead = stream_ahead(job.count * job.columns * bytes, job.from_step);
    const bool direct = along->in_stride == bytes && along->out_stride == bytes &&
                        !vote->call->input.swapped && !vote->call->output.swapped &&
                        job.count * bytes >= vote->tier->vector_bytes;
    for (int64_t line = lines.lo; line < lines.hi; line += job.lines) {
        go_to_line(teller, line);
        list_rows(teller);
        job.lines = min_int(lines.hi - line, down->count - line % down->count);
        job.rows = teller->row_count;
        job.to = teller->to;
        for (int r = 0; r < job.rows; r++)
            job.from[r] = teller->rows[r] + teller->strip.lo * job.columns * along->in_stride;
        if (direct)
            vote->tier->voters->vote_evenly(vote->type, &job);
        else
            FOR_WIDTH(bytes, vote_staged, teller, &job);
    }
}
