"""Extracts input documents in workers, and reuses the cached results of unchanged ones."""

from collections.abc import Iterable, MutableMapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from hashlib import sha256

from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.job.input_records import InputRecord, open_results_table
from refld.job.progress import ProgressReporter
from refld.limits import BYTES_PER_MEGABYTE, Limits
from refld.records.papers import InputDocument, Paper
from refld.storage.database import StateDatabase
from refld.util.fingerprint import compute_stage_fingerprint
from refld.util.hashing import compute_record_digest
from refld.workers.executor import TaskExecutor
from refld.workers.protocol import ReadPaperTask, TaskResult, WorkerConfig

_NOT_A_PAPER_SENTINEL = b""
# Workers must not wait while the main process stores a result or unpacks the next file.
_QUEUED_TASKS_PER_WORKER = 3


class PaperExtractor:
    """Stores each result as it arrives, so that a killed run resumes."""

    def __init__(
        self,
        database: StateDatabase,
        usage_table: MutableMapping[str, bytes],
        config: WorkerConfig,
        executor: TaskExecutor,
        progress: ProgressReporter,
    ) -> None:
        self._database, self._executor, self._progress = database, executor, progress
        self._results, self._usage_table = open_results_table(database), usage_table
        self._max_file_megabytes = config.limits.file_megabytes
        # Limits decide whether a paper is extracted, and do not change its result.
        self._cache_key_suffix = compute_record_digest(
            compute_stage_fingerprint("extraction"), replace(config, limits=Limits())
        )[:16]
        self._pending: dict[Future[TaskResult], InputRecord] = {}
        self.input_records: list[InputRecord] = []
        self.skipped_files: list[str] = []
        self.used_keys: set[str] = set()  # of the results that were used
        self.extracted_count = 0
        self._may_commit = True
        self._previous_papers: set[tuple[str, str]] = set()

    def extract_documents(
        self,
        documents: Iterable[tuple[str, InputDocument]],
        previous_records: Sequence[InputRecord],
    ) -> None:
        """Fill `input_records`, in no fixed order, from the (root, document) pairs `documents`."""
        records_by_version = {
            (record.root, record.head.file, record.stamp): record
            for record in previous_records
            if record.stamp
        }
        self._previous_papers = {
            (record.root, record.head.file) for record in previous_records if record.key
        }
        published_names = {
            name
            for record in previous_records
            if record.head.status != "withheld"
            for name in (record.head.file, record.head.record, *record.head.same_as)
        }
        try:
            for root, document in documents:
                names = document.file, f"{root} {document.file}", *document.same_as
                if document.access == "unknown" and not published_names.isdisjoint(names):
                    # The run will probably be refused, and must then leave the state unchanged.
                    self._may_commit = False
                self._dispatch_document(
                    root,
                    document,
                    records_by_version.get((root, document.file, document.version_token or "")),
                )
                self._wait_for_results(_QUEUED_TASKS_PER_WORKER * self._executor.worker_count)
            self._wait_for_results(0)
        finally:
            if self._may_commit:
                self._database.commit_changes()

    def _dispatch_document(
        self, root: str, document: InputDocument, unchanged_record: InputRecord | None
    ) -> None:
        status = document.status or ("ok" if document.read_content else "no-fulltext")
        record_key = document.record_id and f"{root} {document.record_id}"
        head = Paper(
            document.file,
            status,
            document.error_message,
            work=document.work,
            same_as=document.same_as,
            record=record_key,
            details=document.details,
        )
        if document.read_content is None:
            return self._add_input_record(InputRecord(root, head, access=document.access))
        if (
            unchanged_record
            and unchanged_record.key
            and unchanged_record.key.endswith(f"{document.suffix} {self._cache_key_suffix}")
            and unchanged_record.key in self._results
        ):
            # The last run has recorded its use of this result, and found it to be a paper.
            head = replace(head, checksum=unchanged_record.head.checksum)
            self.used_keys.add(unchanged_record.key)
            self.input_records.append(replace(unchanged_record, head=head))
            return self._progress.report_document_done()
        try:
            content = document.read_content()
            if len(content) > self._max_file_megabytes * BYTES_PER_MEGABYTE:
                raise UnreadableDocumentError(
                    f"larger than the limit of {self._max_file_megabytes} MB"
                )
        except UnreadableDocumentError as error:
            return self._add_input_record(
                InputRecord(root, replace(head, status="failed", problem=str(error)))
            )
        checksum = sha256(content).hexdigest()
        key = f"{checksum}{document.suffix} {self._cache_key_suffix}"
        input_record = InputRecord(
            root, replace(head, checksum=checksum), key, document.version_token
        )
        if key in self._results:
            return self._add_input_record(input_record)
        self._pending[self._executor.submit_task(ReadPaperTask(content, document.suffix))] = (
            input_record
        )
        return None

    def _wait_for_results(self, max_pending_count: int) -> None:
        while len(self._pending) > max_pending_count:
            for future in wait(self._pending, return_when=FIRST_COMPLETED).done:
                self._store_result(self._pending.pop(future), future.result())
            if self._may_commit:
                self._database.commit_changes(if_due=True)

    def _store_result(self, input_record: InputRecord, result: TaskResult) -> None:
        self.extracted_count += not result.is_not_a_paper
        if input_record.key and (result.serialised_paper or result.is_not_a_paper):
            self._results[input_record.key] = result.serialised_paper or _NOT_A_PAPER_SENTINEL
            self._add_input_record(input_record)
        else:
            status = "no-text" if result.has_no_text else "failed"
            self._add_input_record(
                InputRecord(
                    input_record.root,
                    replace(input_record.head, status=status, problem=result.error_message),
                )
            )

    def _add_input_record(self, input_record: InputRecord) -> None:
        head = input_record.head
        if input_record.key:
            self.used_keys.add(input_record.key)
            self._usage_table.setdefault(input_record.key, b"")
        if input_record.key and self._results[input_record.key] == _NOT_A_PAPER_SENTINEL:
            if (input_record.root, head.file) in self._previous_papers:
                head = replace(head, status="failed", problem="it is no longer a paper")
            elif head.same_as:
                head = replace(
                    head, status="no-fulltext", problem="its file is in no format of ours"
                )
            else:
                self.skipped_files.append(head.file)
                return
            input_record = InputRecord(input_record.root, head)
        self.input_records.append(input_record)
        self._progress.report_document_done()
