// The common algorithms of Thrust. Each gives the host's result, and no finding.
#include "algorithms.h"

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/inner_product.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

using thrust::device;

struct Square {
    __host__ __device__ int operator()(int x) const { return x * x; }
};

ALGORITHM(fill) {
    thrust::device_vector<int> vector(n, 7);
    require(vector[0] == 7 && vector[n - 1] == 7);
    Array<> out(n);
    thrust::fill(device, out.begin, out.end, 3);
    require(out.all() == Ints(n, 3));
    thrust::sequence(device, out.begin, out.end);
    require(out.all() == counting(n));
}

ALGORITHM(transform) {
    Ints values = mixed(n, 100);
    Array<> in(values), indices(counting(n)), out(n);
    thrust::transform(device, in.begin, in.end, out.begin, Square());
    require(out.all() == mapped(values, Square()));

    Ints totals = mapped(counting(n), [&](int i) { return values[i] + i; });
    thrust::transform(device, in.begin, in.end, indices.begin, out.begin, thrust::plus<int>());
    require(out.all() == totals);
    thrust::transform(device, in.begin, in.end, indices.begin, in.begin, thrust::plus<int>());
    require(in.all() == totals);
}

ALGORITHM(reduce) {
    Ints values = mixed(n, 100);
    Array<> in(values);
    int squares = sum(mapped(values, Square()));
    require(thrust::reduce(device, in.begin, in.end) == sum(values));
    require(thrust::transform_reduce(device, in.begin, in.end, Square(), 0, thrust::plus<int>()) ==
            squares);
    require(thrust::inner_product(device, in.begin, in.end, in.begin, 0) == squares);
    require(thrust::count_if(device, in.begin, in.end, IsOdd()) == those(values, IsOdd()).size());
}

ALGORITHM(search) {
    Ints values = mixed(n, 100000);
    Array<> in(values);
    auto first = values.begin(), end = values.end();
    require(thrust::min_element(device, in.begin, in.end) - in.begin ==
            std::min_element(first, end) - first);
    require(thrust::max_element(device, in.begin, in.end) - in.begin ==
            std::max_element(first, end) - first);
    require(thrust::find(device, in.begin, in.end, values[n - 9]) - in.begin ==
            std::find(first, end, values[n - 9]) - first);
}

ALGORITHM(binary_search) {
    Ints values = sorted(mixed(n, 1000)), wanted = mixed(300, 1100);
    Array<> in(values), keys(wanted), out(wanted.size());
    thrust::lower_bound(device, in.begin, in.end, keys.begin, keys.end, out.begin);
    require(out.all() == mapped(wanted, [&](int key) {
                return std::lower_bound(values.begin(), values.end(), key) - values.begin();
            }));
    require(thrust::binary_search(device, in.begin, in.end, values[n / 3]));
}

ALGORITHM(scan) {
    Ints values = mixed(n, 100);
    Array<> in(values), out(n);
    thrust::inclusive_scan(device, in.begin, in.end, out.begin);
    require(out.all() == sums_through(values));
    thrust::exclusive_scan(device, in.begin, in.end, in.begin);
    require(in.all() == sums_before(values));
}

ALGORITHM(by_key) {
    Ints keys = sorted(mixed(n, 40)), values = mixed(n, 100), running = values;
    for (int i = 1; i < n; i++)
        running[i] += keys[i] == keys[i - 1] ? running[i - 1] : 0;
    Array<> in_keys(keys), in(values), out_keys(n), out(n);
    thrust::inclusive_scan_by_key(device, in_keys.begin, in_keys.end, in.begin, out.begin);
    require(out.all() == running);

    auto ends = thrust::reduce_by_key(device, in_keys.begin, in_keys.end, in.begin, out_keys.begin,
                                      out.begin);
    require(out_keys.first(ends.first - out_keys.begin) == distinct(keys));
    require(out.first(ends.second - out.begin) == sums_of_runs(keys, values));
}

ALGORITHM(sort) {
    Ints values = mixed(n, 100000);
    Array<> alone(values), keys(values), indices(counting(n));
    thrust::sort(device, alone.begin, alone.end);
    require(alone.all() == sorted(values));
    thrust::sort_by_key(device, keys.begin, keys.end, indices.begin);
    require(keys.all() == sorted(values) && indices.all() == order_of(values));
}

ALGORITHM(sort_by_comparison) {
    Ints values = mixed(n, 100000);
    Array<> in(values);
    thrust::stable_sort(device, in.begin, in.end, ByLastDigit());
    require(in.all() == sorted(values, ByLastDigit()));
}

ALGORITHM(select) {
    Ints values = mixed(n, 1000);
    Ints odd = those(values, IsOdd()), even = those(values, [](int x) { return x % 2 == 0; });
    Array<> in(values), out(n), parted(values), runs(sorted(values)), no_runs(counting(n));
    require(out.first(thrust::copy_if(device, in.begin, in.end, out.begin, IsOdd()) - out.begin) ==
            odd);
    require(in.first(thrust::remove_if(device, in.begin, in.end, IsOdd()) - in.begin) == even);
    require(runs.first(thrust::unique(device, runs.begin, runs.end) - runs.begin) ==
            distinct(sorted(values)));
    require(thrust::unique(device, no_runs.begin, no_runs.end) == no_runs.end);

    int *middle = thrust::partition(device, parted.begin, parted.end, IsOdd());
    require(sorted(parted.first(middle - parted.begin)) == sorted(odd));
    require(sorted(parted.all()) == sorted(values));
}

ALGORITHM(merge) {
    Ints a = sorted(mixed(n, 1000)), b = sorted(mixed(n / 3, 700)), both;
    std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
    Array<> first(a), second(b), out(both.size());
    thrust::merge(device, first.begin, first.end, second.begin, second.end, out.begin);
    require(out.all() == both);
}

ALGORITHM(gather_and_scatter) {
    Ints values = mixed(n, 100000);
    Array<> in(values), map(order_of(values)), gathered(n), scattered(n);
    thrust::gather(device, map.begin, map.end, in.begin, gathered.begin);
    require(gathered.all() == sorted(values));
    thrust::scatter(device, gathered.begin, gathered.end, map.begin, scattered.begin);
    require(scattered.all() == values);
}

ALGORITHM(misuse_too_many) {
    Array<> in(counting(n));
    thrust::sort(device, in.begin, in.end + 3);
}

ALGORITHM(misuse_overlapping_transform) {
    Array<> in(counting(n + 1));
    thrust::transform(device, in.begin, in.end - 1, in.begin, in.begin + 1, thrust::plus<int>());
}
