<!-- Copy this to /etc/clickhouse-server/users.d/ on every node. Fill in each hash from
     `printf %s PASSWORD | sha256sum`, and your own network. No password has the hashes below. -->
<yandex>
    <profiles>
        <pprof_diff_writer>
            <!-- A reader stays on one replica of each shard while that one is up. -->
            <load_balancing>in_order</load_balancing>
        </pprof_diff_writer>
        <pprof_diff_reader>
            <load_balancing>in_order</load_balancing>
            <!-- Not 1: every request sets the options that turn a partial answer into an error. -->
            <readonly>2</readonly>
        </pprof_diff_reader>
    </profiles>

    <users>
        <!-- The stock user has no password. -->
        <default>
            <networks replace="replace"><ip>127.0.0.1</ip></networks>
        </default>

        <!-- For collectors, and for the nodes among themselves. -->
        <pprof_diff_writer>
            <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
            <networks><ip>10.0.0.0/8</ip></networks>
            <profile>pprof_diff_writer</profile>
            <quota>default</quota>
        </pprof_diff_writer>

        <!-- For reports and `serve`. -->
        <pprof_diff_reader>
            <password_sha256_hex>0000000000000000000000000000000000000000000000000000000000000000</password_sha256_hex>
            <networks><ip>10.0.0.0/8</ip></networks>
            <profile>pprof_diff_reader</profile>
            <quota>default</quota>
        </pprof_diff_reader>
    </users>
</yandex>
